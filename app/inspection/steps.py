"""Each event beside its neighbours, and the steps at which cases end."""

from dataclasses import dataclass

import polars as pl

from app.eventlog.log import EventLog

SURELY_ENDINGS = 0.7
RAREST_ENDING = 0.01
ONCE = 1.2  # events a case, on average
WINDING_UP_STEPS, WINDING_UP_TIME = 4, 0.01


@dataclass(frozen=True)
class Share:
    activity: str | None
    """None stands for a case's start or end."""
    share: float


@dataclass(frozen=True)
class Endings:
    steps: list[Share]
    """With the share of cases that have each."""
    share: float
    """Of cases that have any."""
    others: list[Share]
    """The last steps of the cases that have none."""

    @property
    def names(self) -> list[str]:
        return [step.activity for step in self.steps if step.activity]

    @property
    def are_sure(self) -> bool:
        return self.share >= SURELY_ENDINGS


def step_table(log: EventLog) -> pl.DataFrame:
    """A row an event: the activities `before` and `after` it, and the `wait` in seconds until the next."""
    case, activity, time = pl.col("case"), pl.col("activity"), pl.col("timestamp")
    goes_on = case == case.shift(-1)
    return log.events.select(
        case,
        activity,
        time,
        before=pl.when(case == case.shift()).then(activity.shift()),
        after=pl.when(goes_on).then(activity.shift(-1)),
        wait=pl.when(goes_on).then(time.shift(-1) - time),
    )


def is_one_of(activities: list[str]) -> pl.Expr:
    return pl.col("activity").is_in(activities)


def cases_with(steps: pl.DataFrame, activities: list[str]) -> pl.Series:
    return steps.filter(is_one_of(activities))["case"].unique()


def whole_cases_with(steps: pl.DataFrame, activities: list[str]) -> pl.DataFrame:
    return steps.filter(pl.col("case").is_in(cases_with(steps, activities).implode()))


def case_shares(steps: pl.DataFrame) -> dict[str, float]:
    """The share of cases that have each activity, the commonest first."""
    share = pl.col("case").n_unique() / steps["case"].n_unique()
    return dict(ranked(steps.group_by("activity").agg(share=share), "share").rows())


def shares(activities: pl.Series, total: int | None = None) -> list[Share]:
    counts = ranked(activities.alias("activity").value_counts(), "count")
    return [Share(name, count / (total or len(activities))) for name, count in counts.rows()]


def ranked(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Largest first. Ties go by name, so that a log always gets the same draft."""
    by_name = frame.cast({"activity": pl.String}).sort("activity")
    return by_name.sort(columns, descending=True, maintain_order=True)


def find_endings(steps: pl.DataFrame) -> Endings:
    """One step for each way to end: a step whose cases mostly have another ending only accompanies that."""
    total = steps["case"].n_unique()
    endings, open_steps = [], steps
    for name, cases in _closing_steps(steps, total):
        if len(own := cases_with(open_steps, [name])) > cases / 2:
            endings.append(Share(name, cases / total))
            open_steps = open_steps.filter(~pl.col("case").is_in(own.implode()))
    last = open_steps.filter(pl.col("after").is_null())["activity"]
    return Endings(sorted(endings, key=lambda step: -step.share), 1 - len(last) / total, shares(last, total))


def _closing_steps(steps: pl.DataFrame, total: int) -> list[tuple[str, int]]:
    """Steps that happen once, and mostly come last, or have only a moment's bookkeeping after them."""
    time, cases = pl.col("timestamp"), pl.col("cases")
    steps_left = pl.int_range(pl.len(), 0, -1).over("case") - 1
    time_left = (time.last().over("case") - time) / (time.last() - time.first()).over("case")
    marked = steps.with_columns(
        last=pl.col("after").is_null(), late=(steps_left <= WINDING_UP_STEPS) & (time_left <= WINDING_UP_TIME)
    )
    counts = marked.group_by("activity").agg(
        events=pl.len(),
        cases=pl.col("case").n_unique(),
        last=pl.col("last").sum(),
        late=(pl.col("last") | pl.col("late")).sum(),
    )
    closing = counts.with_columns(last=pl.col("last") >= cases / 2).filter(
        pl.col("last") | (pl.col("late") >= 0.9 * cases),
        pl.col("events") <= ONCE * cases,
        cases >= RAREST_ENDING * total,
    )
    return ranked(closing, "last", "cases").select("activity", "cases").rows()
