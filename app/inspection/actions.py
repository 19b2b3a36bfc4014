"""Moments at which staff may have had a choice. Only the user knows whether they had."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from app.eventlog.log import EventLog
from app.eventlog.trace import as_text
from app.inspection.steps import case_shares, is_one_of, ranked, step_table, whole_cases_with

FEWEST_CASES = 10  # on each side of a choice
RAREST, RAREST_CHOICE, COMMONEST = 0.02, 0.1, 0.9
FEW_NUMBERS = 10
MOST_STEPS, MOST_COLUMNS, MOST_RESOURCES = 5, 3, 1


@dataclass(frozen=True)
class OptionalStep:
    activity: str
    after: str
    share: float
    """Of the cases that reach `after`, those that take it next."""


@dataclass(frozen=True)
class Choice:
    activity: str
    column: str
    cases: int
    values: list[str]
    """The commonest first."""


@dataclass(frozen=True)
class CandidateActions:
    controllable: list[OptionalStep]
    choose: list[Choice]


def candidate_actions(
    log: EventLog, endings: list[str], outcome: list[str], attributes: list[str]
) -> CandidateActions:
    steps = step_table(log)
    ended = is_one_of([*endings, *outcome]).cum_max().over("case")
    steps = steps.with_columns(running=~ended & pl.col("before").is_not_null())
    columns = [column for column in log.event_attributes if column.name in attributes]
    by_column = [choice for column in columns for choice in _choices(steps, column)]
    by_column.sort(key=lambda choice: (-choice.cases, -len(choice.values)))
    by_resource = list(_choices(steps, log.events["resource"]))
    choose: dict[str, Choice] = {}  # A task takes one column for a step.
    for choices, most in ((by_column, MOST_COLUMNS), (by_resource, MOST_RESOURCES)):
        room = len(choose) + most
        for choice in choices:
            if len(choose) < room:
                choose.setdefault(choice.activity, choice)
    usual_ending = [name for name in endings if name not in outcome][:1]
    return CandidateActions(_optional_steps(steps, usual_ending)[:MOST_STEPS], list(choose.values()))


def _optional_steps(steps: pl.DataFrame, usual_ending: list[str]) -> list[OptionalStep]:
    """Cases can end well with such a step or without it; one that they all need is progress, not a choice."""
    share_of = case_shares(whole_cases_with(steps, usual_ending) if usual_ending else steps)
    optional = [name for name, share in share_of.items() if RAREST <= share <= COMMONEST]
    moments = steps.filter(pl.col("before") != pl.col("activity"))
    reached = moments.group_by("before").agg(reached=pl.col("case").n_unique())
    taken = (
        moments.filter("running", is_one_of(optional))
        .group_by("activity", "before")
        .agg(taken=pl.col("case").n_unique())
        .join(reached, on="before")
        .with_columns(
            share=pl.col("taken") / pl.col("reached"),
            fewer=pl.min_horizontal("taken", pl.col("reached") - pl.col("taken")),
        )
        .filter(pl.col("fewer") >= FEWEST_CASES, pl.col("share").is_between(RAREST, COMMONEST))
        .sort(pl.col("before").cast(pl.String))
    )
    best = ranked(taken, "fewer").unique("activity", keep="first", maintain_order=True)
    return [OptionalStep(*row) for row in best.select("activity", "before", "share").rows()]


def _choices(steps: pl.DataFrame, column: pl.Series) -> Iterator[Choice]:
    """The steps that set this column, mostly to a value that many cases get."""
    value = pl.col("value")
    is_new = value.is_not_null() & value.ne_missing(value.forward_fill().shift().over("case"))
    running = steps.with_columns(value=column).with_columns(is_new=is_new).filter("running")
    setting = running.filter(pl.col("is_new").mean().over("activity") >= 0.5, "is_new")
    per_step = setting.group_by("activity").agg("value", cases=pl.col("case").n_unique())
    per_step = per_step.filter(pl.col("cases") >= RAREST_CHOICE * steps["case"].n_unique())
    for name, values, cases in zip(*ranked(per_step, "cases"), strict=True):
        counts = values.to_frame("value").group_by("value", maintain_order=True).len()
        counts = counts.sort("len", descending=True, maintain_order=True)
        usual = counts.filter(pl.col("len") >= FEWEST_CASES)["len"]
        is_open = len(usual) > 1 and usual[0] <= COMMONEST * len(values) and usual.sum() >= len(values) / 2
        is_measured = column.dtype.is_numeric() and len(counts) > FEW_NUMBERS
        if is_open and not is_measured:
            yield Choice(name, column.name, cases, list(map(as_text, counts["value"])))
