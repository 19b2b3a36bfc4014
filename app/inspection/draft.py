"""A first task file. What is only offered stands in it as a comment, beside the facts to choose by."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from app.inspection.actions import CandidateActions
from app.inspection.inspection import Draft, Inspection, model_name
from app.inspection.outcomes import CandidateOutcome, StepCandidate, is_verdict
from app.inspection.overview import percent
from app.inspection.steps import Share
from app.inspection.timing import Cut, Timing
from app.inspection.toml_lines import comment, literal, noted, setting

TEAM = re.compile(r"group|team|department|worker|employee|agent", re.IGNORECASE)
SHOWN_VALUES = 3


def draft_text(inspection: Inspection, draft: Draft, log_path: Path) -> str:
    sections = (
        setting("name", model_name(inspection.source)),
        _log(inspection, draft, log_path),
        _outcome(inspection),
        _clock(inspection.timing),
        _features(draft),
        _actions(draft.actions),
    )
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"


def _log(inspection: Inspection, draft: Draft, log_path: Path) -> Iterator[str]:
    source, timing = inspection.source, inspection.timing
    settings = source.model_dump(mode="json", exclude_defaults=True, exclude={"finished_when"})
    yield "[log]"
    for key, value in (settings | {"path": log_path.as_posix()}).items():
        yield from setting(key, value)
    if "resource" not in inspection.columns and (team := next(filter(TEAM.search, draft.attributes), None)):
        yield from setting("resource", team, "if this says who did a step", offered=True)
    if "timezone" not in settings and "timestamp" in inspection.columns:
        yield from setting("timezone", "Europe/Berlin", "yours; UTC unless set", offered=True)
    if source.finished_when:
        yield from setting("finished_when", source.finished_when, "check these")
    else:
        note = "if some cases are still open"
        yield from setting("finished_when", inspection.endings.names or ["..."], note, offered=True)
    if source.finished_when and timing and (cut := timing.after_finish):
        note = f"{percent(cut.share)} of the time comes after the finish.{_limit('Without it', cut)}"
        yield from setting("ends_at", "finish", note, offered=True)


def _outcome(inspection: Inspection) -> Iterator[str]:
    yield "[outcome]"
    if not inspection.outcomes:
        yield from comment("The log suggests no outcome. Name the one that you want to avoid.")
        yield from setting("activity", ["..."], offered=True)
        return
    guess = inspection.outcomes[0]
    yield from comment(
        "THIS IS A GUESS: a log cannot say what you want to avoid. Keep one, or write your own."
    )
    deadlines = [each for each in inspection.outcomes if "longer_than" in each.outcome]
    for candidate in inspection.outcomes:
        offered = candidate is not guess
        if isinstance(candidate, StepCandidate):
            yield from setting("activity", candidate.outcome["activity"], _around(candidate), offered)
        elif candidate in deadlines[:1]:
            yield from _deadline(deadlines, inspection.timing, offered)
        elif candidate not in deadlines and (is_verdict(candidate) or not offered):
            yield from setting("attribute", candidate.outcome["attribute"], offered=offered)
            yield from setting(
                "equals", candidate.outcome["equals"], f"{percent(candidate.rate)} of cases", offered
            )


def _around(candidate: StepCandidate) -> str:
    before, after = _usual(candidate.before, "the start"), _usual(candidate.after, "the end")
    return f"{percent(candidate.rate)} of cases; after {before}; then {after}"


def _usual(steps: list[Share], edge: str) -> str:
    name, share = steps[0].activity or edge, steps[0].share
    return name if share >= 0.95 else f"{name} ({percent(share)})"


def _deadline(deadlines: list[CandidateOutcome], timing: Timing | None, offered: bool) -> Iterator[str]:
    first, *others = deadlines
    note = f"missed by {percent(first.rate)} of finished cases"
    note += "".join(f"; {each.outcome['longer_than']} by {percent(each.rate)}" for each in others)
    yield from setting("longer_than", first.outcome["longer_than"], note, offered)
    if timing and (timing.stops or timing.after_finish):
        remedy = "[outcome.clock] below" if timing.stops else "ends_at above"
        yield f"#     Much of that time may be idle: see {remedy}."
    for column, limits in timing.limits_by.items() if timing else ():
        yield from setting("longer_than", limits, offered=True)
        yield from setting("by", column, "with the line above: a limit for each value", offered=True)
    for column in timing.due if timing else ():
        yield from setting("due", column, "if this holds each case's own deadline", offered=True)


def _clock(timing: Timing | None) -> Iterator[str]:
    if not timing or not (timing.stops or timing.pauses):
        return
    yield "# [outcome.clock]  # for a deadline that should not count all of a case's time"
    if cut := timing.stops:
        note = f"{percent(cut.share)} of the time is a wait from here to closing.{_limit('Without it', cut)}"
        yield from setting("stops", cut.activities, note, offered=True)
    if cut := timing.pauses:
        limit = _limit("Without both" if timing.stops else "Without it", cut)
        note = f"{percent(cut.share)} of the time, which may be a wait for the customer.{limit}"
        yield from setting("pauses", cut.activities, note, offered=True)


def _limit(opening: str, cut: Cut) -> str:
    return f" {opening}, {percent(cut.limit.rate)} miss {cut.limit.longer_than}." if cut.limit else ""


def _features(draft: Draft) -> Iterator[str]:
    yield "[features]  # Keep only what is known while a case runs."
    yield from setting("attributes", draft.attributes)
    if draft.known_at_start:
        yield from setting("known_at_start", draft.known_at_start, "for processing times", offered=True)
    by_reason = defaultdict(list)
    for name, reason in draft.left_out.items():
        by_reason[reason].append(repr(name))
    for reason, (name, *others) in by_reason.items():
        likewise = f"; likewise {', '.join(others)}" if others else ""
        yield from comment(f"Left out: {name} {reason}{likewise}.")


def _actions(actions: CandidateActions) -> Iterator[str]:
    yield "[actions]  # For advice. Keep only what staff decide, not what customers do or what just happens."
    if not actions.controllable:
        yield from setting("controllable", ["..."], "steps that staff may take or leave", offered=True)
    else:
        yield "# controllable = ["
        for step in actions.controllable:
            yield from noted(
                [f"#   {literal(step.activity)},"], f"{percent(step.share)} take it after {step.after}"
            )
        yield "# ]"
    for choice in actions.choose:
        more = len(choice.values) - SHOWN_VALUES
        note = ", ".join(choice.values[:SHOWN_VALUES]) + (f" and {more:,} more" if more > 0 else "")
        yield from setting(f"choose.{literal(choice.activity)}", choice.column, note, offered=True)
