"""`counterflow demo`"""

import json
import secrets
import shlex
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from app.bundle.bundle import Bundle
    from app.settings import Settings

AT_RISK = ["Register", "Check documents", "Request documents", "Check credit", "Send offer"]
CONTROL_GROUP = 0.1


def demo(
    host: Annotated[str | None, typer.Option(show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="8000")] = None,
    folder: Annotated[Path, typer.Option(help="For the log, the model and the database.")] = Path(
        "counterflow-demo"
    ),
) -> None:
    """Simulate a loan process, train on it once, and serve it."""
    from app import main
    from app.cases.replay import adviser_of, replay
    from app.demo.history import last_day
    from app.demo.live import feed
    from app.settings import read_settings

    settings = read_settings(models=folder / "models", host=host, port=port)
    if "database_url" not in settings.model_fields_set:
        # Made-up cases stay out of the database that `serve` uses by default.
        settings = settings.model_copy(update={"database_url": f"sqlite:///{folder / 'counterflow.db'}"})
    main.require_address(settings)  # Before a minute of training.
    bundle = _bundle(folder)
    adviser = adviser_of(bundle)
    replay(settings, bundle, *last_day(time.time(), adviser))
    typer.echo(_invitation(settings))
    secret = secrets.token_hex()
    if settings.keys():
        settings = settings.model_copy(update={"api_keys": f"{settings.api_keys},demo:score:{secret}"})
    threading.Thread(target=feed, args=(_host(settings), settings.port, secret, adviser), daemon=True).start()
    main.serve(settings)


def _bundle(folder: Path) -> Bundle:
    from app.bundle.bundle import load_bundle
    from app.bundle.folder import MANIFEST
    from app.demo.files import write_demo

    out = folder / "models" / "demo"
    if not (out / MANIFEST).exists():
        # In a process of its own, so that the server does not carry torch.
        task = write_demo(folder, control_group=CONTROL_GROUP)
        command = [sys.executable, "-P", "-m", "app.cli", "train", str(task), "--out", str(out)]
        with subprocess.Popen(command) as training:
            try:
                if status := training.wait():
                    raise typer.Exit(status)
            finally:
                training.terminate()  # Not killed, so that it can stop its own worker.
    return load_bundle(out)


def _host(settings: Settings) -> str:
    return "localhost" if settings.host in ("0.0.0.0", "::") else settings.host


def _invitation(settings: Settings) -> str:
    host = _host(settings)
    address = f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"
    key = ' -H "X-API-Key: $KEY"' if settings.keys() else ""
    body = shlex.quote(json.dumps({"events": AT_RISK}))
    return (
        f"\nThe page is at {address}/ and the API's documentation at {address}/docs.\n"
        "Ask what would save a case:\n\n"
        f"  curl {address}/explain{key} -H 'Content-Type: application/json' -d {body}\n"
    )
