"""The `counterflow` command. Each command imports what it needs when it runs, to start quickly."""

import signal
import sys

import typer

from app.cli.audit import audit
from app.cli.cases import cases
from app.cli.demo import demo
from app.cli.evaluate import evaluate
from app.cli.inspect import inspect
from app.cli.score import score
from app.cli.serve import serve
from app.cli.train import train
from app.errors import CounterflowError

cli = typer.Typer(
    help="Predict how a case will end, how sure that is, and what would change it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.command()(inspect)
cli.command()(score)
cli.command()(demo)
cli.command()(train)
cli.command()(evaluate)
cli.command()(serve)
cli.add_typer(cases, name="cases")
cli.add_typer(audit, name="audit")


def main() -> None:
    # Unwind as on Ctrl-C, so that worker processes and scratch folders are cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        cli()
    except (CounterflowError, OSError) as error:
        sys.exit(f"Error: {error}")
