"""`counterflow inspect`"""

import os
import re
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer
from pydantic import ValidationError

from app.errors import InvalidLog, InvalidTask
from app.eventlog.task import LogSource, read_task

PANEL = "How to read the log, where that is needed: as the keys of a task file"
Columns = Annotated[list[str] | None, typer.Option(help="Repeat it to join columns.", rich_help_panel=PANEL)]
Key = Annotated[str | None, typer.Option(rich_help_panel=PANEL)]


def inspect(
    path: Annotated[Path, typer.Argument(metavar="LOG_OR_TASK", help="An event log, or a task file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    out: Annotated[Path | None, typer.Option(help="Write the drafted task file here too.")] = None,
    case: Columns = None,
    activity: Columns = None,
    timestamp: Columns = None,
    start: Columns = None,
    resource: Key = None,
    lifecycle: Key = None,
    order: Key = None,
    date_format: Key = None,
    timezone: Key = None,
    decimal: Key = None,
    encoding: Key = None,
    sheet: Key = None,
) -> None:
    """Say what a log holds and what looks wrong, and draft a task file for it."""
    keys = {
        key: value for key, value in locals().items() if key in LogSource.model_fields and value is not None
    }
    is_task = path.suffix.lower() == ".toml"
    if is_task and (out or len(keys) > 1):
        raise InvalidTask("With a task file, --out and the keys of [log] do not apply; edit the file")
    if out and out.exists():
        raise InvalidTask(f"{out} exists already; delete it, or choose another --out")

    from app.inspection.draft import draft_text
    from app.inspection.inspection import inspect_log, inspect_task
    from app.inspection.overview import overview_text

    try:
        found, drafted = (inspect_task(read_task(path)), None) if is_task else inspect_log(_source(keys))
    except InvalidLog as error:
        raise error if is_task else _with_options(error) from error
    log_path = Path(os.path.relpath(path.resolve(), out.resolve().parent)) if out else path.resolve()
    draft = draft_text(found, drafted, log_path) if drafted else None
    text = "\n".join(filter(None, (overview_text(found), draft)))
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(text, encoding="utf-8")
    if as_json:
        extras = {
            "columns": found.columns,
            "outcomes": found.outcomes,
            "endings": found.endings,
            "timing": found.timing,
            "actions": drafted.actions if drafted else None,
            "findings": found.findings,
            "task": draft,
        }
        typer.echo(orjson.dumps(asdict(found.summary) | extras, option=orjson.OPT_INDENT_2))
    else:
        typer.echo(text, nl=False)
    if out:
        command = f"counterflow train {shlex.quote(str(out))}"
        typer.echo(f"\nWrote {out}. Its outcome is a guess: check it, then run\n  {command}", err=True)


def _source(keys: dict[str, Any]) -> LogSource:
    try:
        return LogSource.model_validate(keys)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InvalidTask(f"--{fault['loc'][0]}: {fault['msg']}") from error


def _with_options(error: InvalidLog) -> InvalidLog:
    """There is no task file yet in which to set the keys that the message names."""
    keys = dict.fromkeys(key for key in re.findall(r"`(\w+)", str(error)) if key in LogSource.model_fields)
    options = " and ".join(f"--{key.replace('_', '-')}" for key in keys)
    return InvalidLog(f"{error}. For `inspect`, that is {options}." if options else error)
