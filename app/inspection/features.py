"""Which attributes a first model should be given."""

import re
from collections.abc import Sequence

import polars as pl

from app.eventlog.case import Case
from app.eventlog.headers import fold
from app.eventlog.log import EventLog
from app.eventlog.stamps import is_dated
from app.eventlog.task import Task
from app.labels.leakage import find_leak
from app.networks.encoding import FEWEST_CASES
from app.prediction.fit.encoding import MOST_VALUES

FEW_CATEGORIES = 20
BOOKKEEPING = re.compile(r"^(column \d+|Unnamed: \d+|@@.*|__.*__|index)$")
HINDSIGHT = re.compile(r"variant|duration|throughput|remaining|final|outcome|result|label|status|lastphase")
CLOSING = re.compile(r"resol(ved|ver|ution)|solved|clos(ed|e|ing|ure)|complet(ed|ion)|finished|reopen(ed|s)?")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def judge_features(task: Task, sample: EventLog, cases: Sequence[Case]) -> dict[str, str | None]:
    """For each attribute, why it should be left out, or None."""
    columns = {column.name: column for column in (*sample.case_attributes, *sample.event_attributes)}
    constant = constant_in_a_case(sample, list(columns))
    return {
        name: _useless(column, sample)
        or find_leak(task, cases, name)
        or _suspect(name)
        or (_early(task, cases, name) if name in constant else None)
        for name, column in columns.items()
        if name != task.outcome.label_column
    }


def constant_in_a_case(sample: EventLog, names: Sequence[str]) -> list[str]:
    """Those of these attributes that keep the value of a case's first event."""
    value = pl.col("value")
    stays = (value.is_null() | value.eq_missing(value.first().over("case"))).all()
    changing = {
        c.name
        for c in sample.event_attributes
        if not sample.events.with_columns(value=c).select(stays).item()
    }
    return [name for name in names if name not in changing]


def _useless(column: pl.Series, sample: EventLog) -> str | None:
    values = column.drop_nulls()
    if BOOKKEEPING.match(column.name):
        return "is the exporting tool's own"
    if values.n_unique() < 2:
        return "never varies"
    if _is_only_on_last_events(column, sample):
        return "has a value only at a case's last event"
    if column.dtype.is_numeric():
        return "counts the rows" if values.n_unique() == len(column) and values.diff().median() == 1 else None
    if is_dated(texts := values.head(200).cast(pl.String)):
        return "holds dates"
    if texts.str.contains(r"^\d+:\d\d(:\d\d)?$").all():
        return "holds times"
    if any(
        column.cast(pl.String).equals(sample.events[role].cast(pl.String))
        for role in ("activity", "resource")
    ):
        return "repeats the activity or the resource"
    if values.n_unique() > FEW_CATEGORIES and _share_learnt(column, sample) < 0.5:
        return "has too many rare values"
    return None


def _is_only_on_last_events(column: pl.Series, sample: EventLog) -> bool:
    return bool(sample.events["case"].is_last_distinct().filter(column.is_not_null()).all())


def _share_learnt(column: pl.Series, sample: EventLog) -> float:
    """A model learns the commonest values only. They cover most of a list of teams, and little of an id."""
    cases = sample.events.select("case", value=column).drop_nulls().unique()["value"].unique_counts()
    return int(cases.filter(cases >= FEWEST_CASES).top_k(MOST_VALUES).sum()) / int(cases.sum())


def _suspect(name: str) -> str | None:
    return "sounds as if it were filled in afterwards" if HINDSIGHT.search(fold(name)) else None


def _early(task: Task, cases: Sequence[Case], name: str) -> str | None:
    """An export often copies a case's last values, such as who closed it, onto all of its rows."""
    endings = {word for ending in (*task.log.finished_when, *task.outcome.endings) for word in _words(ending)}
    done = {form for word in endings for form in (word, f"{word}d", f"{word}ed", f"{word}{word[-1]}ed")}
    words = _words(name)
    if not any(CLOSING.fullmatch(word) or (word.endswith("ed") and word in done) for word in words):
        return None
    early = sum(name in case.trace.attributes or name in case.trace.events[0].attributes for case in cases)
    if early > len(cases) / 20:
        return "is named after a case's end, yet has a value from its first event"
    return None


def _words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]
