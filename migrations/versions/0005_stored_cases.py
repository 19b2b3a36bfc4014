"""The stored trace of each case, and the worklist. Cases that were asked about become stored cases."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("predictions", sa.Column("replayed", sa.Boolean()))
    op.add_column("predictions", sa.Column("started_at", sa.Double()))
    op.add_column("cases", sa.Column("lost_at", sa.Double()))
    op.add_column("cases", sa.Column("earlier_end", sa.Double()))
    op.create_table(
        "submissions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("request_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer()),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double()),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
    )
    op.create_index("submissions_by_case", "submissions", ["case_id"])
    op.create_table(
        "traces",
        sa.Column("case_id", sa.Text(), primary_key=True),
        sa.Column("model", sa.Text(), primary_key=True),
        sa.Column("time", sa.Double()),
        sa.Column("request_id", sa.Text()),
        sa.Column("revision", sa.Text()),
        sa.Column("events", sa.Text()),
        sa.Column("submitted", sa.Text()),
        sa.Column("submitted_at", sa.Double()),
        sa.Column("closed_at", sa.Double()),
        sa.Column("reported", sa.Boolean()),
        sa.Column("earlier_end", sa.Double()),
        sa.Column("advice", sa.Text()),
        sa.Column("item", sa.Text()),
    )
    op.create_table(
        "worklist",
        sa.Column("lost_at", sa.Double()),
        sa.Column("gain", sa.Double()),
        sa.Column("risk", sa.Double()),
        sa.Column("time", sa.Double()),
        sa.Column("scored_at", sa.Double(), nullable=False),
        sa.Column("leased_until", sa.Double()),
        sa.Column("size", sa.Integer()),
        sa.Column("closed", sa.Boolean()),
        sa.Column("lost", sa.Boolean()),
        sa.Column("case_id", sa.Text(), primary_key=True),
        sa.Column("model", sa.Text(), primary_key=True),
        sa.Column("decision", sa.Text()),
        sa.Column("folded_id", sa.Text()),
        sa.Column("tags", sa.Text()),
        sa.Column("model_version", sa.Text()),
    )
    op.create_index("worklist_by_age", "worklist", ["model", "scored_at"])
    op.create_table(
        "attribute_names",
        sa.Column("model", sa.Text(), primary_key=True),
        sa.Column("digest", sa.Text(), primary_key=True),
    )
    _adopt_cases()


def _adopt_cases() -> None:
    op.execute("""
        UPDATE cases SET priority = -1, lost_at = "time"
        WHERE priority IS NOT NULL AND answer LIKE '%"outcome_observed"%'
    """)
    op.execute("""
        INSERT INTO traces (model, case_id, "time", closed_at, reported)
        SELECT model, case_id, "time", coalesce(finished_at, reported_at), TRUE
        FROM cases WHERE reported_at IS NOT NULL
    """)
    op.execute("""
        INSERT INTO submissions (model, case_id, request_id, "position", "time", finished, size)
        SELECT cases.model, cases.case_id, mentions.request_id, mentions."position", cases."time", FALSE, 2000
        FROM cases JOIN mentions
            ON mentions.case_id = cases.case_id AND mentions.model = cases.model
            AND mentions."time" = cases."time"
            AND coalesce(mentions."position", -1) = coalesce(cases."position", -1)
        WHERE cases.priority IS NOT NULL
    """)
