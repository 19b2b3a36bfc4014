"""Logs that spend several rows on one step: each completion becomes an event, with its start."""

import polars as pl

from app.errors import InvalidLog
from app.eventlog.table import NO_NAME, TextTable, categories, translated

START, COMPLETE, ABORT, PASS = "start", "complete", "abort", "pass"
# XES's transitions and states, and other tools' words for them. The first pattern that fits counts.
SPELLINGS = {
    COMPLETE: r"completed?|(end|finish)(ed)?|done|stop(ped)?|closed\.completed.*",
    START: r"start(ed)?|begin|begun|open\.running(\.inprogress)?",
    ABORT: r"((ate|pi)_)?abort(ed|_activity|_case)?|cancel(l?ed)?|terminated?|fail(ed)?|closed\..*",
    PASS: r"(schedule|resume|pause)d?|((re)?assign|suspend)(ed)?|withdrawn?|\w*skip(ped)?|open\..*",
}
TRANSITIONS = list(SPELLINGS)
STEP = ("case", "activity", "instance")


def transitions(words: pl.Series) -> pl.Series:
    """Each word as one of TRANSITIONS, or else in lower case."""
    distinct = words.unique().drop_nulls()
    spelled = distinct.replace(NO_NAME, None).str.to_lowercase().replace("unknown", None)
    for transition, spelling in SPELLINGS.items():
        spelled = spelled.str.replace(f"^(?:{spelling})$", transition)
    return translated(words, distinct, spelled)


def read_transitions(table: TextTable, header: str) -> pl.Series:
    """Beside completions, an unknown word could be a step of its own, part of one, or its failure."""
    used = table.names(header, then=lambda words: transitions(words).cast(categories()))
    if used.is_in([COMPLETE]).any():
        table.refuse(
            ~used.is_in(TRANSITIONS),
            lambda row: (
                f"{header!r} marks completions, but {table.names(header)[row]!r} is no lifecycle "
                "transition. Replace it with start, complete, suspend or abort. If every row is a step, "
                'add the column to `activity` in [log], or set `lifecycle = ""`'
            ),
        )
    elif used.is_in([START]).any() and used.n_unique() > 1:
        table.notes.append(f"{header!r} marks starts but no completions, so every row is taken as a step.")
    return used


def starts_and_completes(words: pl.Series) -> bool:
    return {START, COMPLETE} <= set(transitions(words.unique()))


def tells_steps_apart(activities: pl.Series, words: pl.Series) -> bool:
    """Whether these are statuses, such as "Wait for user", of which an activity has several."""
    rows = pl.DataFrame({"activity": activities, "word": transitions(words)}).drop_nulls()
    statuses = (~rows["word"].is_in(TRANSITIONS)).sum()
    enough = rows.height / 2 if starts_and_completes(words) else 0
    return statuses > enough and rows.n_unique() > rows["activity"].n_unique()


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
    transition = pl.col("lifecycle").fill_null(COMPLETE)
    is_event = transition == COMPLETE
    if not rows["lifecycle"].is_in([COMPLETE]).any() or rows.select(is_event.all()).item():
        return rows.with_columns(opened_by=pl.lit(None, pl.UInt32))
    ends = rows.filter(transition != PASS).with_columns(opens=transition == START)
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
