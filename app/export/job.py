"""`cases export`: it needs only the database, which keeps the task of each version that was served."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from app.audit import archive
from app.errors import NotFound, Unsupported
from app.eventlog.formats.formulas import escaped
from app.export.layout import ExportLayout
from app.export.seen import seen_cases
from app.prediction.predictor import Predictor
from app.store.database import Database

NEGATIVE_NUMBER = r"^-[0-9]+([.,][0-9]+)?$"


class Exported(NamedTuple):
    cases: int
    events: int
    inferred: int
    """Cases whose ending was made from their reported outcome."""
    left_out: Counter[str]


def export(database: Database, model: str | None, out: Path, attributes: Sequence[str] = ()) -> Exported:
    if out.suffix.lower() not in (".csv", ".parquet") or out.is_dir():
        raise Unsupported(f"--out must be a file that ends in .csv or .parquet, not {out}")
    with TemporaryDirectory() as folder:
        bundle = archive.restore(database, archive.last_served(database, model), Path(folder))
    layout = ExportLayout(bundle.task, bundle.part(Predictor).encoding.timed, attributes)
    frames, cases, inferred, left_out = [], 0, 0, Counter[str]()
    for piece in seen_cases(database, bundle, left_out):
        frames.append(layout.frame(piece))
        cases += len(piece)
        inferred += sum(case.inferred_from < len(case.trace.events) for case in piece)
    if not cases:
        raise NotFound(" ".join([f"There are no cases of {bundle.name} to export.", *reasons(left_out)]))
    log = pl.concat(frames)
    _write(log, out, bundle.task.log.encoding or "utf-8")
    return Exported(cases, log.height, inferred, left_out)


def reasons(left_out: Counter[str]) -> list[str]:
    return [f"Cases left out because {reason}: {count:,}." for reason, count in left_out.items()]


def _write(log: pl.DataFrame, out: Path, encoding: str) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=out.parent) as scratch:
        whole, cells = Path(scratch, "whole"), pl.all()
        if out.suffix.lower() == ".parquet":
            log.write_parquet(whole)
        else:
            safe = log.select(
                pl.when(cells.str.contains(NEGATIVE_NUMBER)).then(cells).otherwise(escaped(cells))
            )
            try:
                whole.write_bytes(safe.write_csv().encode(encoding))
            except UnicodeEncodeError:
                raise Unsupported(
                    f"The task's encoding, {encoding}, cannot hold all the text; use .parquet"
                ) from None
        whole.chmod(0o600)
        whole.replace(out)
