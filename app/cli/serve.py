"""`counterflow serve`"""

import os
from pathlib import Path
from typing import Annotated

import typer


def serve(
    models: Annotated[Path | None, typer.Option(help="The folder of bundles.", show_default="models")] = None,
    host: Annotated[
        str | None, typer.Option(help="Any address but loopback needs API keys.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, show_default="8000")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="One for each core.", show_default="1")] = None,
) -> None:
    """Migrate the database, load every bundle, and answer HTTP requests."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # Requests are small: more threads would only contend.

    from app import main
    from app.settings import read_settings

    main.serve(read_settings(models=models, host=host, port=port, workers=workers))
