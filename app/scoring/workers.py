"""Where the pieces are scored: on this machine's cores or on a Ray cluster. Results keep their order."""

import pickle
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import loky
import polars as pl

from app.errors import CounterflowError, Unsupported
from app.eventlog.log import EventLog
from app.scoring.scorer import Scorer

ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_scorer: Scorer


class Cores:
    """This process alone, unless workers are started."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._workers = scorer, 1
        self._started = ExitStack()

    def start(self, workers: int) -> None:
        """Returns at once, while they load. Only the first call for several has any effect."""
        if workers == 1 or self._workers > 1:
            return
        # Sent to a process as it starts, the bundle would hold this one up until each had done its imports.
        stored = Path(self._started.enter_context(TemporaryDirectory()), "scorer")
        stored.write_bytes(pickle.dumps(self._scorer))
        self._pool = loky.ProcessPoolExecutor(workers, initializer=_adopt, initargs=(stored,), env=ONE_THREAD)
        self._started.callback(self._pool.shutdown, kill_workers=True)
        self._pool.submit(int)  # The first job starts them all.
        self._workers = workers

    def score(self, parts: Iterable[EventLog]) -> Generator[pl.DataFrame]:
        if self._workers == 1:
            yield from map(self._scorer.score, parts)
        else:
            pending = (self._pool.submit(_score, part) for part in parts)
            yield from _in_order(pending, lambda future: future.result(), ahead=2 * self._workers)

    def close(self) -> None:
        self._started.close()


def on_cluster(
    scorer: Scorer, parts: Iterable[EventLog], workers: int, address: str
) -> Generator[pl.DataFrame]:
    """Workers need counterflow installed, but neither the log nor the bundle."""
    try:
        import ray
    except ImportError as error:
        raise Unsupported("--cluster needs Ray: pip install 'counterflow[cluster]'") from error
    try:
        _knock(address)
        _connect(address)
    except (OSError, ValueError, RuntimeError) as error:
        raise Unsupported(f"Cannot reach a Ray cluster at {address}: {error}") from error
    try:
        free = max(1, int(ray.available_resources().get("CPU", 1)))
        actor = ray.remote(num_cpus=1, max_restarts=2, max_task_retries=2)(_Worker)
        actors = [actor.remote(scorer) for _ in range(min(workers, free))]
        pending = (worker.score.remote(part) for worker, part in zip(cycle(actors), parts))
        yield from _in_order(pending, ray.get, ahead=2 * len(actors))
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        raise cause if isinstance(cause, CounterflowError) else Unsupported(f"Ray failed: {error}") from error
    finally:
        ray.shutdown()


def _connect(address: str, tries: int = 3) -> None:
    """The server that Ray Client forks for a caller sometimes dies as it starts (ray-project/ray#63202)."""
    import ray

    try:
        ray.init(address, logging_level="error", log_to_driver=False)
    except ConnectionAbortedError:
        if tries == 1:
            raise
        ray.shutdown()
        _connect(address, tries - 1)


def _knock(address: str) -> None:
    """Ray would retry a wrong address for many minutes."""
    where = urlsplit(address if "://" in address else f"//{address}")
    if where.port:
        socket.create_connection((where.hostname, where.port), timeout=10).close()


class _Worker:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def score(self, part: EventLog) -> pl.DataFrame:
        return self._scorer.score(part)


def _adopt(stored: Path) -> None:
    global _scorer
    _scorer = pickle.loads(stored.read_bytes())


def _score(part: EventLog) -> pl.DataFrame:
    return _scorer.score(part)


def _in_order[Pending](
    pending: Iterable[Pending], result: Callable[[Pending], pl.DataFrame], ahead: int
) -> Iterator[pl.DataFrame]:
    """Only a few pieces are under way at once, however long the log."""
    window: deque[Pending] = deque()
    for job in pending:
        window.append(job)
        if len(window) > ahead:
            yield result(window.popleft())
    yield from map(result, window)
