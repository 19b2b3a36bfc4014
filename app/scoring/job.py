"""Score every case of a log with a bundle."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import loky
import polars as pl

from app.bundle.bundle import Bundle, load_bundle
from app.declare.stored import RULES_FILE, STORED_RULES
from app.errors import InvalidLog
from app.eventlog.log import EventLog
from app.eventlog.reading import read_like, source_like
from app.prediction.predictor import Predictor
from app.progress import Progress, silent
from app.scoring.output import check_destination, write_scores
from app.scoring.scorer import ScoreOptions, Scorer
from app.scoring.workers import Cores, on_cluster

# The pieces are the same wherever they run, and so are the results, to the last bit.
CASES_A_PIECE, CASES_A_PIECE_EXPLAINED = 4_000, 50
PIECES_WORTH_A_PROCESS = 3
BYTES_WORTH_A_PROCESS = 20_000_000


class ScoringSummary(NamedTuple):
    decisions: Counter[str]
    notes: tuple[str, ...]


def score_log(
    folder: Path,
    path: Path,
    out: Path,
    options: ScoreOptions,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> ScoringSummary:
    bundle = load_bundle(folder)
    source = source_like(bundle.task.log, path).path
    check_destination(out, source)
    scorer, every_core = Scorer(bundle.unloaded(), bundle.version, options), loky.cpu_count()
    with closing(Cores(scorer)) as cores:  # The workers stop at once, wherever the job is interrupted.
        if not cluster and source.is_file() and source.stat().st_size > every_core * BYTES_WORTH_A_PROCESS:
            cores.start(workers or every_core)  # They load while the log is read.
        progress("Reading the log", 0)
        log = _read(bundle, path)
        progress("Reading the log", 1)
        _require_none_later(log.events, scorer.as_of)
        size = CASES_A_PIECE_EXPLAINED if options.explain else CASES_A_PIECE
        pieces = -(-log.case_count // size)
        if cluster:
            frames = on_cluster(scorer, log.parts(size), workers or pieces, cluster)
        else:
            cores.start(workers or min(every_core, -(-pieces // PIECES_WORTH_A_PROCESS)))
            frames = cores.score(log.parts(size))
        decisions: Counter[str] = Counter()
        with closing(frames):
            write_scores(_counted(frames, decisions, log.case_count, progress), out)
    return ScoringSummary(decisions, log.notes)


def _read(bundle: Bundle, path: Path) -> EventLog:
    task, encoding = bundle.task, bundle.part(Predictor).encoding
    rules = STORED_RULES.validate_json(bundle.files[RULES_FILE])
    in_rules = sorted({name for rule in rules for name in rule.attributes} - {task.log.resource})
    columns = filter(None, (task.outcome.column, *encoding.attribute_columns, *in_rules))
    return read_like(
        task.log,
        path,
        optional=tuple(dict.fromkeys(columns)),
        categories=tuple(encoding.categories),
        known=encoding.activities,
    )


def _require_none_later(events: pl.DataFrame, as_of: float | None) -> None:
    if as_of and (later := events.filter(pl.col("timestamp") > as_of)).height:
        raise InvalidLog(f"--as-of is before the last event of case {later['case_id'][0]!r}")


def _counted(
    frames: Iterable[pl.DataFrame], decisions: Counter[str], total: int, progress: Progress
) -> Iterator[pl.DataFrame]:
    progress("Scoring", 0)
    for frame in frames:
        decisions.update(frame["decision"])
        progress("Scoring", decisions.total() / total)
        yield frame
