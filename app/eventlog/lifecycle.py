"""Logs that spend several rows on one step: each completion becomes an event, with its start."""

import polars as pl

from app.errors import InvalidLog
from app.eventlog.table import translated

COMPLETE = ["complete", "completed", "end", "ended", "finish", "finished", "done", "stop", "stopped"]
START = ["start", "started", "begin"]
ABORT = ["ate_abort", "pi_abort", "abort_activity", "abort_case"]
# The other transitions of the XES standard. A word outside the standard marks an event of its own.
PASSING = [
    "schedule",
    "scheduled",
    "assign",
    "reassign",
    "suspend",
    "resume",
    "withdraw",
    "autoskip",
    "manualskip",
]
# XES's other model, `lifecycle:state`, as transitions. The first pattern that fits counts.
STATES = {
    r"^closed\.completed.*": "complete",
    r"^closed\..*": "ate_abort",
    r"^open\.running(\.inprogress)?$": "start",
    r"^open\..*": "schedule",
}
STEP = ("case", "activity", "instance")


def transitions(words: pl.Series) -> pl.Series:
    distinct = words.unique().drop_nulls()
    spelled = distinct.str.to_lowercase()
    for state, transition in STATES.items():
        spelled = spelled.str.replace(state, transition)
    return translated(words, distinct, spelled)


def lifecycle_share(words: pl.Series) -> float:
    """How many of these are transitions; none, unless there are both starts and completions."""
    used = transitions(words.drop_nulls())
    if not (used.is_in(START).any() and used.is_in(COMPLETE).any()):
        return 0
    return int(used.is_in(START + COMPLETE + ABORT + PASSING).sum()) / len(used)


def tells_steps_apart(activities: pl.Series, words: pl.Series) -> bool:
    """Whether these are mostly statuses, such as "Wait for user", of which an activity has several."""
    rows = pl.DataFrame({"activity": activities, "word": words}).drop_nulls()
    standard = transitions(rows["word"]).is_in(START + COMPLETE + ABORT + PASSING)
    return standard.sum() < rows.height / 2 and rows.n_unique() > rows["activity"].n_unique()


def completed_steps(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """The rows that are events, with `opened_by`: the `position` of the row that started each.

    `rows` are in order of case and time, and hold `position`, `timestamp`, `running`, `routing`, `lifecycle`,
    `resource` and STEP.
    """
    if routing := rows["routing"].sum():
        notes.append(f"The engine's gateways, events and cancelled tasks were left out: {routing:,} rows.")
        rows = rows.filter(~pl.col("routing"))
    events = _completions(rows).filter(~pl.col("running"))
    if events.is_empty():
        raise InvalidLog("it has no completed step")
    if events.height == rows.height:
        return events
    if left_out := rows.height - events.height - events["opened_by"].count():
        notes.append(
            f"Rows that neither complete a step nor start a completed one were left out: {left_out:,}."
        )
    if lost := sorted(set(rows["activity"].unique()) - set(events["activity"].unique())):
        notes.append(f"Activities that never complete were left out: {', '.join(lost[:10])}.")
    if lost_cases := rows["case"].n_unique() - events["case"].n_unique():
        notes.append(f"Cases with no completed step were left out: {lost_cases:,}.")
    return events


def _completions(rows: pl.DataFrame) -> pl.DataFrame:
    transition = pl.col("lifecycle")
    is_event = ~transition.is_in(START + ABORT + PASSING).fill_null(False)
    if not rows["lifecycle"].is_in(COMPLETE).any() or rows.select(is_event.all()).item():
        return rows.with_columns(opened_by=pl.lit(None, pl.UInt32))
    ends = rows.filter(transition.is_in(START + ABORT) | is_event).with_columns(
        opens=transition.is_in(START).fill_null(False)
    )
    by_resource = _pair(ends, (*STEP, "resource"))
    paired = pl.concat([by_resource["position"], by_resource["opened_by"]]).implode()
    pairs = pl.concat([by_resource, _pair(ends.filter(~pl.col("position").is_in(paired)), STEP)])
    return rows.filter(is_event).join(pairs, on="position", how="left", maintain_order="left")


def _pair(rows: pl.DataFrame, keys: tuple[str, ...]) -> pl.DataFrame:
    """First in, first out; but last in where some start is never closed, or every later pair would shift."""
    opens, group = pl.col("opens"), pl.col("position").first().over(keys).cast(pl.Int64)
    starts, ends, strays = pl.col("starts"), pl.col("ends"), pl.col("strays")
    depth = starts - (ends - strays)
    queue_slot = pl.when(opens).then(starts).otherwise(ends - strays)
    stack_slot = depth + (~opens).cast(pl.Int64)
    # Where every start has its end, one of no length may be listed after it.
    waits = ~opens & (opens.mean().over("group") == 0.5)
    return (
        rows.lazy()
        .select("position", "opens", "timestamp", group=group)
        .sort("group", "timestamp", waits, "position")
        .with_row_index("turn")
        .with_columns(
            starts=opens.cast(pl.Int64).cum_sum().over("group"),
            ends=(~opens).cast(pl.Int64).cum_sum().over("group"),
        )
        .with_columns(
            strays=(ends - starts).clip(0).cum_max().over("group")
        )  # ends with no start before them
        .with_columns(slot=pl.when(depth.last().over("group") > 0).then(stack_slot).otherwise(queue_slot))
        .sort("group", "slot", "turn")
        .with_columns(
            opened_by=pl.when(
                opens.shift() & (pl.col("group").diff() == 0) & (pl.col("slot").diff() == 0)
            ).then(pl.col("position").shift())
        )
        .filter(~opens & pl.col("opened_by").is_not_null())
        .select("position", "opened_by")
        .collect()
    )
