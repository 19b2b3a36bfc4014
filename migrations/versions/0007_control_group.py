"""Each case's arm, and the advice that an answer gave."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("predictions", sa.Column("advice", sa.Text()))
    op.create_table(
        "assignments",
        sa.Column("case_id", sa.Text(), primary_key=True),
        sa.Column("model", sa.Text(), primary_key=True),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("assigned_at", sa.Double(), nullable=False),
        sa.Column("share", sa.Double(), nullable=False),
        sa.Column("control", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.Double()),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("money", sa.Double()),
        sa.Column("advice", sa.Integer(), nullable=False),
        sa.Column("followed", sa.Integer(), nullable=False),
    )
