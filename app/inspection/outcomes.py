"""Outcomes that a log could teach, the likeliest to be wanted first."""

import re
from dataclasses import dataclass

import polars as pl

from app.eventlog.log import EventLog
from app.eventlog.trace import as_text
from app.units import DAY, HOUR, MINUTE

UNWELCOME = re.compile(
    r"reject|declin|den(y|ied)|refus|cancel|withdraw|abort|fail|escalat|complain|deviant|undesired|churn|"
    r"collection|reopen|rework|\b(late|bad|lost)\b|abgelehnt|ablehn|storn",
    re.IGNORECASE,
)
VERDICT = re.compile(r"label|outcome|result|target|decision", re.IGNORECASE)
RAREST, COMMONEST = 0.02, 0.9
OF_A_FORM = 5
UNITS = (("P{}D", DAY), ("PT{}H", HOUR), ("PT{}M", MINUTE), ("PT{}S", 1))


@dataclass(frozen=True)
class Candidate:
    outcome: dict[str, str | list[str]]
    """The keys of [outcome]."""
    cases: int
    rate: float


def candidate_outcomes(log: EventLog) -> list[Candidate]:
    total = log.case_count
    activities, labels = _activities(log, total), _labels(log, total)
    named = [c for c in labels if _is_verdict(c)]
    unwelcome = [c for c in activities if UNWELCOME.search(c.outcome["activity"][0])]
    ranked = [*named, *unwelcome, *_deadlines(log, total), *activities, *labels]
    return [candidate for place, candidate in enumerate(ranked) if candidate not in ranked[:place]]


def endings(log: EventLog) -> tuple[list[str], float]:
    """The activities that seem to close a case, and the share of cases that have one."""
    steps, total = _steps(log), log.case_count
    closes = (pl.col("ends") >= pl.col("cases") / 2) & (pl.col("events") <= 1.2 * pl.col("cases"))
    names = steps.filter(closes, pl.col("ends") >= total / 100)["activity"].to_list()
    return names, _cases_with(log, names) / total


def _steps(log: EventLog) -> pl.DataFrame:
    is_last = pl.col("case").ne_missing(pl.col("case").shift(-1))
    steps = log.events.select("case", "activity", last=is_last).group_by("activity")
    counts = steps.agg(events=pl.len(), cases=pl.col("case").n_unique(), ends=pl.col("last").sum())
    return counts.cast({"activity": pl.String}).sort(
        "ends", "cases", "activity", descending=[True, True, False]
    )


def _cases_with(log: EventLog, activities: list[str]) -> int:
    return log.events["case"].filter(log.events["activity"].is_in(activities)).n_unique()


def _activities(log: EventLog, total: int) -> list[Candidate]:
    steps = _steps(log).filter((pl.col("cases") / total).is_between(RAREST, COMMONEST))
    names = steps["activity"].to_list()
    unwelcome = [name for name in names if UNWELCOME.search(name)]
    groups = [[name] for name in dict.fromkeys(unwelcome + names)][:OF_A_FORM]
    if len(bad_endings := [name for name in endings(log)[0] if name in unwelcome]) > 1:
        groups.insert(0, bad_endings)
    counted = ((group, _cases_with(log, group)) for group in groups)
    return [Candidate({"activity": group}, cases, cases / total) for group, cases in counted if cases < total]


def _labels(log: EventLog, total: int) -> list[Candidate]:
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
                Candidate({"attribute": column.name, "equals": value}, counts[value], counts[value] / total)
            )
    return sorted(candidates, key=_is_verdict, reverse=True)[:OF_A_FORM]


def _is_verdict(label: Candidate) -> bool:
    name, value = str(label.outcome["attribute"]), str(label.outcome["equals"])
    return bool(VERDICT.search(name) or UNWELCOME.search(value))


def _deadlines(log: EventLog, total: int) -> list[Candidate]:
    times = pl.col("timestamp")
    durations = log.events.group_by("case").agg(times.last() - times.first())["timestamp"]
    candidates = []
    for share in (0.75, 0.5, 0.9):
        seconds = durations.quantile(share) or 0.0
        for spelling, unit in UNITS:
            if seconds >= 2 * unit:
                count = round(seconds / unit)
                if late := int((durations > count * unit).sum()):
                    candidates.append(Candidate({"longer_than": spelling.format(count)}, late, late / total))
                break
    return candidates
