"""`counterflow evaluate`"""

from pathlib import Path
from typing import Annotated

import orjson
import typer


def evaluate(
    bundle: Annotated[Path, typer.Argument(help="The bundle's folder.")],
    log: Annotated[Path, typer.Argument(help="A later log. Training cases in it are left out.")],
    report: Annotated[Path | None, typer.Option(help="Also write the figures to this HTML file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Measure a bundle's predictions and counterfactuals on another log."""
    from app.bundle.bundle import load_bundle
    from app.cli.progress import progress_bars
    from app.eventlog.reading import read_like
    from app.prediction.predictor import Predictor
    from app.training import evaluation
    from app.training.report import print_quality, write_report

    loaded = load_bundle(bundle)
    task = loaded.task
    label = [task.outcome.label_column] if task.outcome.label_column else []
    features = [name for name in task.columns if name not in label]
    encoding = loaded.part(Predictor).encoding
    events = read_like(task.log, log, label, features, list(encoding.categories), known=encoding.activities)
    with progress_bars() as progress:
        quality = evaluation.evaluate(loaded, events, log.name, progress)
    if as_json:
        typer.echo(orjson.dumps(quality, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY))
    else:
        print_quality(quality)
    if report:
        write_report(report, loaded, quality)
