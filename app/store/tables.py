"""The schema. Times are seconds since the epoch, and JSON is kept as text, which both databases take."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

# SQLite numbers rows by itself only in a column that is spelt INTEGER.
RowId = BigInteger().with_variant(Integer, "sqlite")


def _index_where_set(name: str, *columns: str, unique: bool = False) -> Index:
    condition = text(f"{columns[-1]} IS NOT NULL")
    return Index(name, *columns, unique=unique, postgresql_where=condition, sqlite_where=condition)


# One row for each POST, answered or refused. It doubles as the idempotency record.
audit = Table(
    "audit",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("time", Double, nullable=False),
    Column("caller", Text),
    Column("path", Text, nullable=False),
    Column("status", Integer, nullable=False),
    Column("model", Text),
    Column("model_version", Text),
    Column("calibration", Text),
    Column("request", Text),
    Column("response", Text),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("erased_at", Double),
    Index("audit_by_time", "time", "request_id"),
    _index_where_set("audit_by_idempotency_key", "idempotency_key", unique=True),
)

# Which requests name which case. `position` is the trace's place in a batch.
mentions = Table(
    "mentions",
    metadata,
    Column("case_id", Text, nullable=False),
    Column("model", Text),
    Column("request_id", Text, nullable=False),
    Column("position", Integer),
    Column("time", Double, nullable=False),
    Index("mentions_by_case", "case_id"),
)

predictions = Table(
    "predictions",
    metadata,
    Column("time", Double, nullable=False),
    Column("model", Text, nullable=False),
    Column("model_version", Text, nullable=False),
    Column("case_id", Text),
    Column("probability_width", Double, nullable=False),
    Column("high", Boolean, nullable=False),
    Column("decision", Text, nullable=False),
    Column("holds_undesired", Boolean),
    Column("holds_desired", Boolean),
    Column("asked_at", Double),
    Column("remaining_low", Double),
    Column("remaining_high", Double),
    Column("evidence", Text),
    Column("undesired", Boolean),
    Column("finished_at", Double),
    Column("replayed", Boolean),
    Column("started_at", Double),
    Column("probability", Double),
    Column("events_used", Integer),
    Column("first_of", Text),
    Column("advice", Text),
    Index("predictions_by_time", "model", "time"),
    _index_where_set("predictions_by_case", "case_id"),
)

# The latest answer for each case, and its outcome once reported. `priority` is null when it is closed.
# `asked_late` is set while predictions that came after the report wait for their label.
# Predictions up to the time `reused_after`, and those of traces that started by `earlier_end`, are those of
# an earlier case with the same id.
cases = Table(
    "cases",
    metadata,
    Column("model", Text, primary_key=True),
    Column("case_id", Text, primary_key=True),
    Column("started_at", Double),
    Column("time", Double, nullable=False),
    Column("position", Integer),
    Column("answer", Text),
    Column("priority", Double),
    Column("undesired", Boolean),
    Column("finished_at", Double),
    Column("reported_at", Double),
    Column("asked_late", Boolean),
    Column("reused_after", Double, nullable=False, server_default="-1"),
    Column("lost_at", Double),
    Column("earlier_end", Double),
    _index_where_set("cases_asked_late", "asked_late"),
    _index_where_set("cases_by_start", "model", "started_at"),
    _index_where_set("cases_by_priority", "model", "priority"),
    _index_where_set("cases_by_report", "model", "reported_at"),
)

# Scoring requests only append here, so that they wait for no lock and write no trace a second time.
submissions = Table(
    "submissions",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("model", Text, nullable=False),
    Column("case_id", Text, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("position", Integer),
    Column("time", Double, nullable=False),
    Column("started_at", Double),
    Column("finished", Boolean, nullable=False),
    Column("size", Integer, nullable=False),
    Index("submissions_by_case", "case_id"),
)

# Each stored case, open or closed; `cases/stored/case.py` explains the columns. `item` is its row of the
# worklist as last scored, and `advice` what such rows have recommended, one `Given` to a line.
# Whoever changes a case locks its row here first, and then `worklist`, `cases` and `feedback`, in that order.
traces = Table(
    "traces",
    metadata,
    Column("case_id", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("time", Double),
    Column("request_id", Text),
    Column("revision", Text),
    Column("events", Text),
    Column("submitted", Text),
    Column("submitted_at", Double),
    Column("closed_at", Double),
    Column("reported", Boolean),
    Column("earlier_end", Double),
    Column("advice", Text),
    Column("item", Text),
)

# What orders, filters and schedules the open cases, and the closed ones until their outcome is filed.
# It is narrow because every page scans it. `scored_at` is minus `time` while a change waits to be scored.
worklist = Table(
    "worklist",
    metadata,
    Column("lost_at", Double),
    Column("gain", Double),
    Column("risk", Double),
    Column("time", Double),
    Column("scored_at", Double, nullable=False),
    Column("leased_until", Double),
    Column("size", Integer),
    Column("closed", Boolean),
    Column("lost", Boolean),
    Column("case_id", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("decision", Text),
    Column("folded_id", Text),
    Column("tags", Text),
    Column("model_version", Text),
    Index("worklist_by_age", "model", "scored_at"),
)

# The arm of each case that was seen while its model had a control group, and the `share` that it had then.
# `money` is its worth but for the outcome, and of its `advice` so many were `followed`. Lock `traces` first.
assignments = Table(
    "assignments",
    metadata,
    Column("case_id", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("time", Double, nullable=False),
    Column("assigned_at", Double, nullable=False),
    Column("share", Double, nullable=False),
    Column("control", Boolean, nullable=False),
    Column("started_at", Double),
    Column("closed", Boolean, nullable=False),
    Column("money", Double),
    Column("advice", Integer, nullable=False),
    Column("followed", Integer, nullable=False),
)

# Hashes of the attributes' names that stored cases have had, by which a misspelt filter is told.
attribute_names = Table(
    "attribute_names",
    metadata,
    Column("model", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
)

# Sums of predictions over periods of `span` seconds. Writers only append, and compaction merges their rows.
tallies = Table(
    "tallies",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("model", Text, nullable=False),
    Column("span", Integer, nullable=False),
    Column("start", BigInteger, nullable=False),
    Column("counts", LargeBinary, nullable=False),
    Column("fresh", Boolean),
    Column("model_version", Text),
    Index("tallies_by_time", "span", "start"),
    _index_where_set("tallies_fresh", "fresh"),
)

# Each bundle that has been served, so that its answers can be recomputed. `served_at` is renewed every hour.
versions = Table(
    "versions",
    metadata,
    Column("version", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("served_at", Double, nullable=False),
)

version_files = Table(
    "version_files",
    metadata,
    Column("version", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

# Counts each change to a model's feedback, so that workers can tell when to calibrate again.
feedback = Table(
    "feedback",
    metadata,
    Column("model", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

calibrations = Table(
    "calibrations",
    metadata,
    Column("model_version", Text, primary_key=True),
    Column("revision", BigInteger, primary_key=True, autoincrement=False),
    Column("active_from", Double, nullable=False),
    Column("state", Text, nullable=False),
)
