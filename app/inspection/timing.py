"""Where the time of a case goes, and so which clocks a deadline could run on."""

import math
import re
from dataclasses import dataclass

import polars as pl

from app.eventlog.log import EventLog
from app.eventlog.stamps import is_dated
from app.eventlog.trace import as_text
from app.inspection.steps import Share, is_one_of, ranked
from app.units import DAY, HOUR, MINUTE

UNITS = (("P{}D", DAY), ("PT{}H", HOUR), ("PT{}M", MINUTE), ("PT{}S", 1))
QUANTILES = (0.75, 0.5, 0.9)
MUCH_TIME = 0.2
NEARLY_ALWAYS = 0.8
MOST_PRIORITIES = 6
WAITS_FOR_CUSTOMER = re.compile(
    r"(wait|pending|hold|wart).*(customer|user|client|caller|applicant|requester|kunde)|"
    r"(request|\bask).*(info|document|detail)|on.hold",
    re.IGNORECASE,
)
PRIORITY = re.compile(r"priorit|impact|severity|urgency|\b(prio|sla|tier)\b", re.IGNORECASE)
DUE = re.compile(r"(?<![a-z])due|deadline|f(ä|ae)llig", re.IGNORECASE)


@dataclass(frozen=True)
class Limit:
    longer_than: str
    cases: int
    rate: float


@dataclass(frozen=True)
class Wait:
    """From a step to the next."""

    activity: str
    share: float
    """Of the time of all cases together."""
    mean_seconds: float
    until: Share
    """The step that ends most of this time, with its share of the time or of the waits, whichever is less."""


@dataclass(frozen=True)
class Cut:
    """Time that a deadline need not count."""

    activities: list[str]
    share: float
    limit: Limit | None
    """What about a quarter of the cases miss without that time."""


@dataclass(frozen=True)
class Timing:
    limits: list[Limit]
    waits: list[Wait]
    after_finish: Cut | None
    stops: Cut | None
    pauses: Cut | None
    """Its limit holds together with `stops`."""
    limits_by: dict[str, dict[str, str]]
    """For a column that sounds like a priority, a limit for each value."""
    due: list[str]


def study_time(log: EventLog, finished: pl.DataFrame, endings: list[str]) -> Timing | None:
    """`finished` is the step table of the cases that are over."""
    if not finished["wait"].sum():
        return None
    durations, waits = _durations(finished, pl.lit(True)), _waits(finished)
    limits = {limit.longer_than: limit for at in QUANTILES if (limit := _limit(durations["wait"], at))}
    idle = [wait.activity for wait in waits if _is_idle_before_closing(wait, endings)]
    asking = [wait.activity for wait in waits if WAITS_FOR_CUSTOMER.search(wait.activity)]
    after_finish = _cut(finished, endings, _since(endings))
    columns = (*log.case_attributes, *log.event_attributes)
    return Timing(
        list(limits.values()),
        waits,
        after_finish if after_finish and after_finish.share >= MUCH_TIME else None,
        _cut(finished, idle, _since(idle)),
        _cut(finished, asking, is_one_of(asking), also=_since(idle)),
        {c.name: by for c in columns if PRIORITY.search(c.name) and (by := _limits_by(log, c, durations))},
        [
            c.name
            for c in columns
            if DUE.search(c.name) and is_dated(c.drop_nulls().head(200).cast(pl.String))
        ],
    )


def _waits(steps: pl.DataFrame) -> list[Wait]:
    wait, after = pl.col("wait"), pl.col("after").cast(pl.String)
    pairs = steps.drop_nulls("wait").group_by("activity", after).agg(wait.sum(), events=pl.len())
    waits = (
        pairs.sort("wait", "after", descending=True)
        .group_by("activity")
        .agg(
            share=wait.sum() / steps["wait"].sum(),
            mean=wait.sum() / pl.sum("events"),
            after=after.first(),
            after_share=pl.min_horizontal(wait.first() / wait.sum(), pl.first("events") / pl.sum("events")),
        )
    )
    return [
        Wait(name, share, mean, Share(*until)) for name, share, mean, *until in ranked(waits, "share").rows()
    ]


def _is_idle_before_closing(wait: Wait, endings: list[str]) -> bool:
    """Long, and with nothing left to decide: the same ending follows."""
    closes = wait.until.activity in endings and wait.until.share >= NEARLY_ALWAYS
    return closes and wait.share >= MUCH_TIME and wait.activity not in endings


def _since(activities: list[str]) -> pl.Expr:
    return is_one_of(activities).cum_max().over("case")


def _cut(
    steps: pl.DataFrame, activities: list[str], within: pl.Expr, also: pl.Expr | None = None
) -> Cut | None:
    if not activities:
        return None
    share = steps.select(pl.col("wait").filter(within).sum() / pl.col("wait").sum()).item()
    counted = ~within if also is None else ~(within | also)
    return Cut(activities, share, _limit(_durations(steps, counted)["wait"]))


def _durations(steps: pl.DataFrame, counted: pl.Expr) -> pl.DataFrame:
    return steps.select("case", wait=pl.col("wait") * counted).group_by("case").agg(pl.sum("wait"))


def _limit(durations: pl.Series, quantile: float = QUANTILES[0]) -> Limit | None:
    """A round duration just above this quantile; in a finer unit, if hardly a case takes longer."""
    seconds = durations.quantile(quantile) or 0.0
    for spelling, unit in [(spelling, unit) for spelling, unit in UNITS if seconds >= 2 * unit][:2]:
        count = math.ceil(seconds / unit)
        late = int((durations > count * unit).sum())
        if late / len(durations) >= (1 - quantile) / 2:
            return Limit(spelling.format(count), late, late / len(durations))
    return None


def _limits_by(log: EventLog, column: pl.Series, durations: pl.DataFrame) -> dict[str, str]:
    """Every value needs a limit, so one with too few cases gets that of all cases."""
    overall = _limit(durations["wait"])
    if not overall or not 2 <= column.drop_nulls().n_unique() <= MOST_PRIORITIES:
        return {}
    latest = log.events.select("case", value=column).drop_nulls().unique("case", keep="last")
    known = durations.join(latest, on="case")
    return {
        as_text(value): (_limit(known.filter(value=value)["wait"]) or overall).longer_than
        for value in column.drop_nulls().unique(maintain_order=True)
    }
