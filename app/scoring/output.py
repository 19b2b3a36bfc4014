"""Writing the answers as they arrive. The file appears whole or not at all."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from app.errors import Unsupported
from app.eventlog.formats.formulas import escaped


def check_destination(out: Path, log: Path) -> None:
    if out.suffix.lower() not in (".csv", ".parquet") or out.is_dir():
        raise Unsupported(f"--out must be a file that ends in .csv or .parquet, not {out}")
    if out.exists() and log.exists() and out.samefile(log):
        raise Unsupported(f"--out would overwrite the log {out}")


def write_scores(frames: Iterable[pl.DataFrame], out: Path) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".scores-", dir=out.parent) as scratch:
        pieces, whole = [], Path(scratch, "whole")
        for number, frame in enumerate(frames):
            pieces.append(Path(scratch, str(number)))
            frame.write_ipc(pieces[-1])
        scores = pl.scan_ipc(pieces, glob=False)
        if out.suffix.lower() == ".csv":
            scores.with_columns(escaped(pl.col(pl.String))).sink_csv(whole)
        else:
            scores.sink_parquet(whole)
        whole.replace(out)
