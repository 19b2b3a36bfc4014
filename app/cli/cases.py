"""`counterflow cases`: export"""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import open_database

cases = typer.Typer(help="Work with the stored cases of COUNTERFLOW_DATABASE_URL.", no_args_is_help=True)


@cases.command()
def export(
    out: Annotated[Path, typer.Option(help="A .csv or .parquet file.")],
    model: Annotated[str | None, typer.Option(help="Needed when several have been served.")] = None,
    attribute: Annotated[
        list[str] | None, typer.Option(help="One that the task does not read, to write too. It may repeat.")
    ] = None,
) -> None:
    """Write the stored cases as a log that `train` reads, with each one's arm and the advice given."""
    from app.export import job

    with open_database() as database:
        exported = job.export(database, model, out, attribute or ())
    typer.echo(f"Wrote {exported.cases:,} cases with {exported.events:,} events to {out}.")
    if exported.inferred:
        typer.echo(f"Cases whose ending was added to show their reported outcome: {exported.inferred:,}.")
    for reason in job.reasons(exported.left_out):
        typer.echo(reason)
