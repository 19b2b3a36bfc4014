"""The audit log, stored predictions, feedback and calibration."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("caller", sa.Text()),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("model_version", sa.Text()),
        sa.Column("calibration", sa.Text()),
        sa.Column("request", sa.Text()),
        sa.Column("response", sa.Text()),
        sa.Column("idempotency_key", sa.Text()),
        sa.Column("fingerprint", sa.Text()),
        sa.Column("erased_at", sa.Double()),
        sa.PrimaryKeyConstraint("request_id"),
    )
    op.create_index(
        "audit_by_idempotency_key", "audit", ["idempotency_key"], unique=True, **_where_set("idempotency_key")
    )
    op.create_index("audit_by_time", "audit", ["time", "request_id"])
    op.create_table(
        "calibrations",
        sa.Column("model_version", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("active_from", sa.Double(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("model_version", "revision"),
    )
    op.create_table(
        "cases",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Double()),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("position", sa.Integer()),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("worry", sa.Double()),
        sa.Column("undesired", sa.Boolean()),
        sa.Column("finished_at", sa.Double()),
        sa.Column("reported_at", sa.Double()),
        sa.PrimaryKeyConstraint("model", "case_id"),
    )
    op.create_index("cases_by_start", "cases", ["model", "started_at"], **_where_set("started_at"))
    op.create_index("cases_by_report", "cases", ["model", "reported_at"], **_where_set("reported_at"))
    op.create_index("cases_by_worry", "cases", ["model", "worry"], **_where_set("worry"))
    op.create_table(
        "feedback",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("model"),
    )
    op.create_table(
        "mentions",
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer()),
        sa.Column("time", sa.Double(), nullable=False),
    )
    op.create_index("mentions_by_case", "mentions", ["case_id"])
    op.create_table(
        "predictions",
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("model_version", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text()),
        sa.Column("probability_width", sa.Double(), nullable=False),
        sa.Column("high", sa.Boolean(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("holds_undesired", sa.Boolean()),
        sa.Column("holds_desired", sa.Boolean()),
        sa.Column("asked_at", sa.Double()),
        sa.Column("remaining_low", sa.Double()),
        sa.Column("remaining_high", sa.Double()),
        sa.Column("evidence", sa.Text()),
        sa.Column("undesired", sa.Boolean()),
        sa.Column("finished_at", sa.Double()),
    )
    op.create_index("predictions_by_case", "predictions", ["case_id"], **_where_set("case_id"))
    op.create_index("predictions_by_time", "predictions", ["model", "time"])
    op.create_table(
        "tallies",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("span", sa.Integer(), nullable=False),
        sa.Column("start", sa.BigInteger(), nullable=False),
        sa.Column("counts", sa.LargeBinary(), nullable=False),
        sa.Column("fresh", sa.Boolean()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("tallies_by_time", "tallies", ["span", "start"])
    op.create_index("tallies_fresh", "tallies", ["fresh"], **_where_set("fresh"))


def _where_set(column: str) -> dict[str, Any]:
    return dict.fromkeys(("postgresql_where", "sqlite_where"), sa.text(f"{column} IS NOT NULL"))
