"""What live quality needs of a prediction, and tallies for each version. Earlier rows have neither."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("predictions", sa.Column("probability", sa.Double()))
    op.add_column("predictions", sa.Column("events_used", sa.Integer()))
    op.add_column("predictions", sa.Column("first_of", sa.Text()))
    op.add_column("tallies", sa.Column("model_version", sa.Text()))
