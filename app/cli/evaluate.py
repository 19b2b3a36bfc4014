"""`counterflow evaluate`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import orjson
import typer

from app.cli.dates import date_option, in_zone


def evaluate(
    bundle: Annotated[Path, typer.Argument(help="The bundle's folder.")],
    log: Annotated[Path, typer.Argument(help="A later log. Training cases in it are left out.")],
    since: Annotated[datetime | None, date_option("Judge only the cases that started then or later.")] = None,
    against: Annotated[
        Path | None,
        typer.Option(help="Another bundle, such as the one in use, to compare on the same cases."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many cases a team works on in a day.")] = 20,
    report: Annotated[Path | None, typer.Option(help="Also write the figures to this HTML file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure a bundle on another log, replay that log's mornings, and compare it with another bundle."""
    from app.bundle.bundle import load_bundle
    from app.cli.progress import progress_bars
    from app.training import evaluation
    from app.training.report import print_quality, write_report

    loaded, other = load_bundle(bundle), load_bundle(against) if against else None
    events = evaluation.read_for(loaded, log, other)
    since = in_zone(since, loaded.task.log.timezone)
    with progress_bars() as progress:
        quality = evaluation.evaluate(loaded, events, log.name, progress, since, other, top)
    if as_json:
        typer.echo(orjson.dumps(quality, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))
    else:
        print_quality(quality)
    if report:
        write_report(report, loaded, quality)
