"""Warnings about what the model could not use of a trace, or could not promise."""

from collections.abc import Iterator
from itertools import filterfalse
from operator import attrgetter

from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import Standing
from app.eventlog.trace import Trace, as_text
from app.networks.encoding import Encoding
from app.prediction.answer import Notice
from app.prediction.patterns import ATTRIBUTES, RESOURCES, TIMES

MOST_NOTICES = 50
NEVER_STARTED = Notice(
    "clock_never_started", "The case ended before its clock started, so it had no deadline."
)


def missing_inputs(encoding: Encoding, trace: Trace, pattern: int, partial: bool) -> tuple[Notice, ...]:
    notices = [
        Notice(f"missing_{name}", f"The model uses {name}, and the trace has none that it knows.")
        for name, bit, expected in (
            ("times", TIMES, encoding.timed),
            ("resources", RESOURCES, encoding.resources),
            ("attributes", ATTRIBUTES, encoding.attribute_columns),
        )
        if expected and not pattern & bit
    ]
    if partial and (absent := _absent_attributes(encoding, trace)):
        message = f"Nearly every training case has {', '.join(map(repr, absent))}; the trace does not."
        notices.append(Notice("missing_attributes", message))
    if trace.as_of is not None and not pattern & TIMES:
        notices.append(Notice("unused_as_of", "as_of needs times, both in the trace and in the model's log."))
    return tuple(notices)


def no_deadline(outcome: Outcome, standing: Standing) -> dict[int, Notice]:
    """Why a moment has none, by its index."""
    if (countdown := standing.countdown) is None:
        return {}
    no_limit = Notice(
        "no_deadline", f"The trace has no {outcome.limit_column!r}, so its deadline is unknown."
    )
    causes = (no_limit, ~countdown.has_limit), (NEVER_STARTED, standing.ended & ~countdown.started)
    return {index: notice for notice, moments in causes for index in moments.nonzero()[0].tolist()}


def unknown_names(encoding: Encoding, trace: Trace, other_columns: frozenset[str]) -> tuple[Notice, ...]:
    unknown = tuple(dict.fromkeys(_unknown(encoding, trace, other_columns)))
    if (more := len(unknown) - MOST_NOTICES) > 0:
        return *unknown[:MOST_NOTICES], Notice("more_unknown", f"{more} more names are unknown.")
    return unknown


def few_calibration_cases(coverage: float, *, outcome: bool, remaining_time: bool) -> tuple[Notice, ...]:
    """The flags say which parts of the answer were widened for want of cases, whatever the model thinks."""
    if not (outcome or remaining_time):
        return ()
    effects = {"neither outcome can be ruled out": outcome, "the remaining time has no bound": remaining_time}
    message = (
        f"Too few cases like this one were seen to promise a coverage of {coverage:g}, so "
        f"{' and '.join(filter(effects.get, effects))}. Ask for less coverage, or train on more cases."
    )
    return (Notice("few_calibration_cases", message),)


def _absent_attributes(encoding: Encoding, trace: Trace) -> list[str]:
    given = set(trace.attributes).union(*map(attrgetter("attributes"), trace.events))
    return list(filterfalse(given.__contains__, encoding.usual_attributes))


def _unknown(encoding: Encoding, trace: Trace, other_columns: frozenset[str]) -> Iterator[Notice]:
    for activity in filterfalse(encoding.activity_ids.__contains__, trace.activities):
        yield Notice("unknown_activity", f"The activity {activity!r} was not seen in training.")
    resources = map(attrgetter("resource"), trace.events if encoding.resources else ())
    for resource in filterfalse(encoding.resource_tokens.__contains__, resources):
        yield Notice("unknown_resource", f"The resource {resource!r} was rare or unseen in training.")
    for attributes in (trace.attributes, *(event.attributes for event in trace.events if event.attributes)):
        for name, value in attributes.items():
            if name in encoding.categories:
                if (name, text := as_text(value)) not in encoding.category_tokens:
                    yield Notice("unknown_category", f"{name} = {text!r} was rare or unseen in training.")
            elif name not in encoding.numbers and name not in other_columns:
                yield Notice("unknown_attribute", f"The attribute {name!r} is not a feature of this model.")
