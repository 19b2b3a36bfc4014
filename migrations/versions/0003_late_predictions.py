"""An outcome may come before its case's predictions, and an id may be used for a new case."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    with op.batch_alter_table("cases") as cases:
        cases.alter_column("answer", existing_type=sa.Text(), nullable=True)
        cases.add_column(sa.Column("asked_late", sa.Boolean()))
        cases.add_column(sa.Column("reused_after", sa.Double(), nullable=False, server_default="-1"))
    is_set = sa.text("asked_late IS NOT NULL")
    op.create_index("cases_asked_late", "cases", ["asked_late"], postgresql_where=is_set, sqlite_where=is_set)
    op.execute("""
        UPDATE cases SET asked_late = TRUE
        WHERE reported_at IS NOT NULL
            AND (started_at IS NULL OR started_at <= coalesce(finished_at, reported_at))
            AND (model, case_id) IN (SELECT model, case_id FROM predictions WHERE undesired IS NULL)
    """)

    op.drop_index("cases_by_worry")
    op.alter_column("cases", "worry", new_column_name="priority")
    is_open = sa.text("priority IS NOT NULL")
    op.create_index(
        "cases_by_priority", "cases", ["model", "priority"], postgresql_where=is_open, sqlite_where=is_open
    )
