"""Options that name a moment in a log."""

from datetime import datetime, tzinfo
from typing import Any

import typer


def date_option(purpose: str) -> Any:
    return typer.Option(parser=_parse, metavar="DATE", help=f"{purpose} ISO 8601, in the task's timezone.")


def in_zone(moment: datetime | None, zone: tzinfo) -> datetime | None:
    return moment and moment.replace(tzinfo=moment.tzinfo or zone)


def _parse(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter("must be like 2026-03-01 or 2026-03-01T09:00") from None
