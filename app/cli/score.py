"""`counterflow score`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli.dates import date_option


def score(
    bundle: Annotated[Path, typer.Argument(help="The bundle's folder.")],
    log: Annotated[Path, typer.Argument(help="An event log, or a task file whose [log] describes one.")],
    out: Annotated[Path, typer.Option(help="A .csv or .parquet file, with one row a case.")],
    explain: Annotated[bool, typer.Option("--explain", help="Add counterfactuals.")] = False,
    running: Annotated[
        bool, typer.Option("--running", help="Take the cases as open, if the task has no finished_when.")
    ] = False,
    as_of: Annotated[datetime | None, date_option("The moment of asking.")] = None,
    coverage: Annotated[float, typer.Option(min=0.01, max=0.999, help="Of every interval and set.")] = 0.9,
    workers: Annotated[int | None, typer.Option(min=1, show_default="all cores")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Ray cluster at ray://HOST:10001.")
    ] = None,
) -> None:
    """Score every case of a log, offline."""
    from app.cli.progress import progress_bars
    from app.scoring.job import score_log
    from app.scoring.scorer import ScoreOptions

    with progress_bars() as progress:
        scored = score_log(
            bundle, log, out, ScoreOptions(coverage, explain, running, as_of), workers, cluster, progress
        )
    for note in scored.notes:
        typer.echo(f"Note: {note}", err=True)
    counts = ", ".join(f"{count:,} {decision}" for decision, count in sorted(scored.decisions.items()))
    typer.echo(f"Wrote {scored.decisions.total():,} cases to {out}: {counts}.")
