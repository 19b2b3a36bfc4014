"""What runs inside an explain process. Only the one that serves `revised_plus` ever imports torch."""

import os
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import orjson

from app.bundle.parts import Parts
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Explanation, Method, Options
from app.errors import CounterflowError
from app.eventlog.trace import Trace
from app.prediction.predictor import Predictor
from app.service.logs import WorkerFault, describe

NICENESS = 5  # Where cores are scarce, /predict goes first.


class Search(NamedTuple):
    model: str
    calibration: str | None
    trace: Trace
    options: Options
    deadline: float
    """On the monotonic clock, which a machine's processes share."""


class Worker:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._explainers: dict[str, Explainer] = {}
        self._adapted: dict[str, tuple[str, Predictor]] = {}

    def load(self, parts: Parts) -> None:
        """The bundle's bytes, not its path: the folder may have been replaced or damaged since."""
        self._explainers[parts.task.name] = explainer = parts.part(Explainer)
        explainer.warm(self._method)
        self._adapted.pop(parts.task.name, None)

    def explain(self, search: Search) -> Explanation:
        explainer = self._explainers[search.model]
        predictor = explainer.predictor
        if search.calibration:
            if self._adapted.get(search.model, (None,))[0] != search.calibration:
                self._adapted[search.model] = (
                    search.calibration,
                    predictor.adapted(orjson.loads(search.calibration)),
                )
            predictor = self._adapted[search.model][1]
        options = search.options._replace(budget=max(search.deadline - time.monotonic(), 0))
        return explainer.explain(search.trace, options, predictor)


def work(pipe: Connection, method: Method) -> None:
    """Serve until the pipe closes, which it does however the server ends."""
    for stop in (signal.SIGINT, signal.SIGTERM):  # They reach the whole group, and the server is draining.
        signal.signal(stop, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    worker = Worker(method)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(worker, pipe.recv()))


def _attempt(worker: Worker, message: Parts | Search) -> Explanation | Exception | None:
    try:
        if isinstance(message, Search):
            return worker.explain(message)
        worker.load(message)
    except CounterflowError as error:
        return error
    except Exception as error:
        return WorkerFault(describe(error))
    return None
