"""`counterflow inspect` on real logs, beside pm4py reading each and counting its variants.

python -m benchmarks.reading [csv] [xes]
"""

import gzip
import sys
from pathlib import Path

from benchmarks.commands import timed
from benchmarks.logs import data_folder
from benchmarks.servers import CACHE
from benchmarks.tables import markdown
from tests.servers import COUNTERFLOW

PM4PY = {
    "csv": "pm4py.format_dataframe(pandas.read_csv(path), 'case_id', 'activity', 'timestamp')",
    "xes": "pm4py.read_xes(path, variant='iterparse')",
}


def tenfold(log: Path) -> Path:
    """Ten copies of a CSV whose first column is the case, each with its own case ids."""
    copy = CACHE / f"tenfold-{log.name}"
    if not copy.exists():
        header, *rows = gzip.decompress(log.read_bytes()).splitlines(keepends=True)
        CACHE.mkdir(exist_ok=True)
        with gzip.open(copy.with_suffix(".part"), "wb", compresslevel=3) as out:
            out.write(header)
            for number in range(10):
                out.write(b"".join(b"%d-%s" % (number, row) for row in rows))
        copy.with_suffix(".part").rename(copy)
    return copy


def main(formats: list[str]) -> None:
    logs = data_folder() / "logs"
    billing = logs / "hospital_billing.csv.gz"
    rows = []
    for name, kind, path, with_peer in (
        ("Hospital Billing, 451,000 rows", "csv", billing, True),
        ("Ten copies of it, 4.5 million rows", "csv", tenfold(billing), False),
        ("Sepsis, 15,000 rows", "xes", logs / "sepsis.xes.gz", True),
        ("BPIC2012, 262,000 rows", "xes", logs / "bpic2012.xes.gz", True),
    ):
        if kind in formats:
            peer = f"import pandas, pm4py; path = {str(path)!r}; pm4py.get_variants({PM4PY[kind]})"
            ours, theirs = (
                timed(COUNTERFLOW, "inspect", path),
                with_peer and timed(sys.executable, "-c", peer),
            )
            rows.append((name, kind.upper(), *map(_figures, (ours, theirs))))
    print(markdown(("Log", "Format", "`inspect`", "pm4py"), rows))


def _figures(run) -> str:
    return (
        f"{run.seconds:.1f} s ({run.cpu_seconds:.1f} s of CPU), {run.gigabytes:.2f} GB" if run else "not run"
    )


if __name__ == "__main__":
    main(sys.argv[1:] or list(PM4PY))
