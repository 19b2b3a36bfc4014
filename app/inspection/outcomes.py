"""Outcomes that a log could teach, the likeliest to be wanted first."""

import re
from dataclasses import dataclass

import polars as pl

from app.eventlog.log import EventLog
from app.eventlog.trace import as_text
from app.inspection.steps import Endings, Share, case_shares, is_one_of, shares
from app.inspection.timing import Timing
from app.labels.labelling import FEWEST_OF_A_CLASS

UNWELCOME = re.compile(
    r"reject|declin|den(y|ied)|refus|cancel|withdraw|abort|fail|escalat|complain|deviant|undesired|churn|"
    r"collection|reopen|rework|\b(late|bad|lost)\b|abgelehnt|ablehn|storn",
    re.IGNORECASE,
)
VERDICT = re.compile(r"label|outcome|result|target|decision", re.IGNORECASE)
RAREST, COMMON, UNUSUAL, HALF, COMMONEST = 0.02, 0.1, 0.3, 0.5, 0.9
NEARLY_ALWAYS = 0.9
OF_A_FORM, MOST_STEPS = 5, 4


@dataclass(frozen=True)
class CandidateOutcome:
    outcome: dict[str, str | list[str]]
    """The keys of [outcome]."""
    cases: int
    rate: float


@dataclass(frozen=True)
class StepCandidate(CandidateOutcome):
    before: list[Share]
    after: list[Share]


def candidate_outcomes(
    log: EventLog, steps: pl.DataFrame, endings: Endings, timing: Timing | None
) -> list[CandidateOutcome]:
    """A label; else a bad ending, a setback or a return, unless it is rare; else a deadline."""
    total, share_of = log.case_count, case_shares(steps)
    labels = _labels(log, total)
    setbacks = _setbacks(steps, share_of, endings.names)
    if not setbacks and timing and timing.after_finish:
        setbacks = _returns(steps, share_of, endings.names)[:1]
    openers = {
        step.activity: step.share for step in shares(steps.filter(pl.col("before").is_null())["activity"])
    }
    unusual = [
        name
        for name, share in share_of.items()
        if RAREST <= share <= (COMMONEST if UNWELCOME.search(name) else HALF)
        and name not in setbacks
        and openers.get(name, 0) < share / 2  # Nothing comes before it to predict it from.
    ]
    unusual.sort(key=lambda name: (not UNWELCOME.search(name), share_of[name] > UNUSUAL))
    ordered = [
        *filter(is_verdict, labels),
        *([_step(steps, setbacks, total)] if setbacks else []),
        *(
            CandidateOutcome({"longer_than": t.longer_than}, t.cases, t.rate)
            for t in (timing.limits if timing else ())
        ),
        *(_step(steps, [name], total) for name in unusual[:MOST_STEPS]),
        *labels,
    ]
    distinct = (each for place, each in enumerate(ordered) if each not in ordered[:place] and each.rate < 1)
    return sorted(distinct, key=lambda each: min(each.cases, total - each.cases) < FEWEST_OF_A_CLASS)


def _setbacks(steps: pl.DataFrame, share_of: dict[str, float], endings: list[str]) -> list[str]:
    unwelcome = [name for name in share_of if UNWELCOME.search(name)]
    common = [name for name in unwelcome if COMMON <= share_of[name] <= COMMONEST]
    chosen = [name for name in endings if name in unwelcome] or common[:1]
    return list(dict.fromkeys(cause for name in chosen for cause in _causes(steps, name, unwelcome)))


def _returns(steps: pl.DataFrame, share_of: dict[str, float], endings: list[str]) -> list[str]:
    """Steps with which some cases come back after their end. A deadline would time the wait for them."""
    after_end = steps.filter(is_one_of(endings).cum_max().over("case") & ~is_one_of(endings))
    late = dict(after_end.group_by("activity").agg(pl.col("case").n_unique()).rows())
    total = steps["case"].n_unique()
    return [
        name
        for name, share in share_of.items()
        if COMMON <= share <= HALF and late.get(name, 0) >= NEARLY_ALWAYS * share * total
    ]


def _causes(steps: pl.DataFrame, name: str, unwelcome: list[str]) -> list[str]:
    """A setback that always comes straight after another only acknowledges it: too late to predict."""
    before = shares(_first_events(steps, [name])["before"])
    causes = {step.activity: step.share for step in before if step.activity and step.activity in unwelcome}
    return list(causes) if sum(causes.values()) >= NEARLY_ALWAYS else [name]


def _step(steps: pl.DataFrame, names: list[str], total: int) -> CandidateOutcome:
    events = _first_events(steps, names)
    before, after = shares(events["before"])[:3], shares(events["after"])[:3]
    return StepCandidate({"activity": names}, events.height, events.height / total, before, after)


def _first_events(steps: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return steps.filter(is_one_of(names)).unique("case", keep="first")


def _labels(log: EventLog, total: int) -> list[CandidateOutcome]:
    """Attributes with a few values, and one to a case."""
    candidates = []
    for column in (*log.case_attributes, *log.event_attributes):
        if not 2 <= column.drop_nulls().n_unique() <= OF_A_FORM:
            continue
        held = log.events.select("case", value=column).drop_nulls()
        held = held.filter(
            pl.col("case").ne_missing(pl.col("case").shift()) | (pl.col("value") != pl.col("value").shift())
        )
        if held.height < total * COMMONEST or held["case"].is_duplicated().any():
            continue
        counts = {as_text(value): cases for value, cases in held["value"].value_counts().rows()}
        value = min(counts, key=lambda value: (not UNWELCOME.search(value), counts[value], value))
        if counts[value] >= RAREST * total:
            candidates.append(
                CandidateOutcome(
                    {"attribute": column.name, "equals": value}, counts[value], counts[value] / total
                )
            )
    return sorted(candidates, key=is_verdict, reverse=True)[:OF_A_FORM]


def is_verdict(label: CandidateOutcome) -> bool:
    name, value = str(label.outcome["attribute"]), str(label.outcome["equals"])
    return bool(VERDICT.search(name) or UNWELCOME.search(value))
