"""`counterflow train`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli.dates import date_option, in_zone
from app.eventlog.task import read_task


def train(
    task: Annotated[Path, typer.Argument(help="The task file.")],
    out: Annotated[
        Path | None, typer.Option(help="The bundle's folder.", show_default="models/<name>")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="The same seed gives the same predictor.")] = 0,
    until: Annotated[datetime | None, date_option("Learn from the log as it stood at this moment.")] = None,
) -> None:
    """Learn a model from an event log, and print its quality on held-out cases."""
    parsed = read_task(task)

    from app.cli.progress import progress_bars
    from app.training import pipeline
    from app.training.report import print_quality, write_report

    folder = out or Path("models") / parsed.name
    with progress_bars() as progress:
        bundle = pipeline.train(parsed, folder, progress, seed, in_zone(until, parsed.log.timezone))
    print_quality(bundle.quality)
    report = Path(f"{folder.resolve()}.html")
    write_report(report, bundle, bundle.quality)
    typer.echo(
        f"\nWrote the bundle {folder} (version {bundle.version}) and the report {report.name} beside it."
    )
