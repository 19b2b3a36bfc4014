"""The `counterflow` command. Each command imports what it needs when it runs, to start quickly."""

import sys

import typer

from app.errors import CounterflowError

cli = typer.Typer(
    help="Predict how a case will end, how sure that is, and what would change it.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        cli()
    except (CounterflowError, OSError) as error:
        sys.exit(f"Error: {error}")
