"""`counterflow score` on all cores, beside one worker, as its user waits for it.

python -m benchmarks.scoring [demo] [sepsis]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

from app.demo.files import write_demo
from benchmarks.commands import timed
from benchmarks.logs import data_folder
from benchmarks.servers import CACHE, trained
from benchmarks.tables import markdown
from tests.servers import COUNTERFLOW


def demo() -> tuple[Path, Path]:
    """The demo's model, and a larger log from another seed."""
    folder = CACHE / "scoring"
    if not (folder / "large" / "demo.toml").exists():
        write_demo(folder / "large", cases=150_000, seed=1)
    if not (folder / "demo" / "manifest.json").exists():
        timed(COUNTERFLOW, "train", write_demo(folder / "small"), "--out", folder / "demo")
    return folder / "demo", folder / "large" / "demo.csv"


def sepsis() -> tuple[Path, Path]:
    """The Sepsis model, and a hundred copies of its log."""
    if not (log := CACHE / "scoring" / "sepsis.csv").exists():
        cells = pl.read_csv(data_folder() / "logs" / "sepsis.csv.gz", separator=";", infer_schema=False)
        log.parent.mkdir(parents=True, exist_ok=True)
        pl.concat(cells.with_columns(pl.col("Case ID") + f"-{copy}") for copy in range(100)).write_csv(log)
    return trained("sepsis") / "sepsis", log


LOGS = {"demo": demo, "sepsis": sepsis}


def measure(name: str, scratch: Path):
    bundle, log = LOGS[name]()
    cells = pl.read_csv(log, infer_schema=False)
    case, out = cells.to_series(0), scratch / "scores.csv"
    cells.write_parquet(scratch / "log.parquet")
    few = case.unique(maintain_order=True).head(1000).implode()
    cells.filter(case.is_in(few)).write_csv(scratch / "few.csv")
    for label, path, *options in (
        ("CSV", log),
        ("Parquet", scratch / "log.parquet"),
        ("CSV, `--workers 1`", log, "--workers", 1),
        ("CSV, `--explain`", scratch / "few.csv", "--explain"),
    ):
        run = timed(COUNTERFLOW, "score", bundle, path, "--out", out, *options)
        cases = pl.read_csv(out, infer_schema=False).height
        figures = f"{run.seconds:.1f}", f"{run.cpu_seconds:.1f}", f"{cases / run.seconds:,.0f}"
        yield name, label, f"{cases:,}", *figures


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row for name in names for row in measure(name, Path(scratch))]
    print(markdown(("Log", "From", "Cases", "Seconds", "CPU seconds", "Cases a second"), rows))


if __name__ == "__main__":
    main(sys.argv[1:] or list(LOGS))
