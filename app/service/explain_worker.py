"""What runs inside an explain process. Only the one that serves `revised_plus` ever imports torch."""

import os
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import orjson

from app.arrays import Files
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Explanation, Method, Options
from app.errors import CounterflowError
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.predictor.predictor import Predictor
from app.service.logs import WorkerFault, describe

NICENESS = 5  # Where cores are scarce, /predict goes first.


class Load(NamedTuple):
    """The bundle's bytes, not its path: the folder may have been replaced or damaged since."""

    task: Task
    files: Files


class Job(NamedTuple):
    model: str
    calibration: str | None
    trace: Trace
    options: Options
    deadline: float
    """On the monotonic clock, which a machine's processes share."""


class Worker:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._models: dict[str, tuple[Predictor, Explainer]] = {}
        self._adapted: dict[str, tuple[str, Predictor]] = {}

    def load(self, task: Task, files: Files) -> None:
        predictor = Predictor.from_files(files, task)
        explainer = Explainer(files, task, predictor)
        explainer.warm(self._method)
        self._models[task.name] = predictor, explainer
        self._adapted.pop(task.name, None)

    def explain(self, job: Job) -> Explanation:
        predictor, explainer = self._models[job.model]
        if job.calibration:
            if self._adapted.get(job.model, (None,))[0] != job.calibration:
                self._adapted[job.model] = job.calibration, predictor.adapted(orjson.loads(job.calibration))
            predictor = self._adapted[job.model][1]
        options = job.options._replace(budget=max(job.deadline - time.monotonic(), 0))
        return explainer.explain(job.trace, options, predictor)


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


def _attempt(worker: Worker, message: Load | Job) -> Explanation | Exception | None:
    try:
        if isinstance(message, Job):
            return worker.explain(message)
        worker.load(*message)
    except CounterflowError as error:
        return error
    except Exception as error:
        return WorkerFault(describe(error))
    return None
