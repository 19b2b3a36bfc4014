"""`counterflow audit`: export, verify, restore and purge"""

import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import open_database
from app.errors import CounterflowError, InvalidSettings

audit = typer.Typer(help="Work with the audit log of COUNTERFLOW_DATABASE_URL.", no_args_is_help=True)


def _moment(text: str) -> float:
    from app.api.fields import query_time

    try:
        return query_time(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


@audit.command()
def export(
    case_id: Annotated[str | None, typer.Option("--case-id", "--case", help="Only this case.")] = None,
    start: Annotated[
        float | None, typer.Option("--from", parser=_moment, metavar="TIME", help="ISO 8601; UTC by default.")
    ] = None,
    end: Annotated[
        float | None, typer.Option("--to", parser=_moment, metavar="TIME", help="Exclusive.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The file to write.", show_default="standard output")
    ] = None,
) -> None:
    """Write a case's or a period's records as JSON Lines, oldest first."""
    from app.audit.export import export as export_records
    from app.audit.queries import Selection
    from app.service.serialise import to_json

    with open_database() as database:
        if out:
            out.touch(mode=0o600)
        with out.open("wb") if out else nullcontext(sys.stdout.buffer) as file:
            for item in export_records(database, Selection(case_id, start, end)):
                file.write(f"{to_json(item)}\n".encode())


@audit.command()
def verify(
    request_id: Annotated[str, typer.Argument(help="From the answer, or its X-Request-Id.")],
    bundle: Annotated[
        list[Path] | None, typer.Option(help="A copy of a version that the database no longer keeps.")
    ] = None,
) -> None:
    """Recompute a recorded answer with the version and calibration that gave it.

    Exits with 0 if it matches, 1 if it differs, 2 on an error, and 3 if not all of it can be recomputed.
    """
    from app.verification.verdict import verify as verify_record

    try:
        with open_database() as database:
            verdict = verify_record(database, request_id, bundle or [])
    except (CounterflowError, OSError) as error:  # The usual status of an error would read as a difference.
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from None
    typer.echo("\n".join(verdict.lines))
    raise typer.Exit(verdict.result)


@audit.command()
def restore(
    version: Annotated[str, typer.Argument(help="A record's model_version.")],
    out: Annotated[Path, typer.Option(help="The bundle's folder. A bundle that is there is replaced.")],
) -> None:
    """Write a version that has been served back to a folder."""
    from app.audit import archive

    with open_database() as database:
        restored = archive.restore(database, version, out)
    typer.echo(f"Wrote {restored.name}, version {restored.version}, to {out}.")


@audit.command()
def purge(
    days: Annotated[
        float | None, typer.Option(help="The days to keep.", show_default="COUNTERFLOW_RETENTION_DAYS")
    ] = None,
) -> None:
    """Delete the audit records and predictions that are older than the retention period."""
    from app.audit import retention
    from app.settings import read_settings

    if (kept := read_settings(retention_days=days).retention_days) is None:
        raise InvalidSettings("Say how long to keep records, with --days or COUNTERFLOW_RETENTION_DAYS")
    with open_database() as database:
        deleted = retention.purge(database, kept, time.time())
    typer.echo(f"Deleted {deleted['audit']:,} audit records and {deleted['predictions']:,} predictions.")
