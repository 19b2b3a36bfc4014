"""A process that computes counterfactuals, so that a long search never holds the server's interpreter.

Not a loky executor: its workers outlive a server that is killed, and it cannot time out one job.
"""

import asyncio
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from app.bundle.bundle import Bundle
from app.counterfactuals.explanation import Explanation, Method
from app.errors import Unavailable
from app.service.explain_worker import Job, Load, work

LOAD_SECONDS = 300
OVERRUN_SECONDS = 20
"""A process that is this far past its deadline is replaced."""


class ExplainProcess:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._thread = ThreadPoolExecutor(1, method)  # Only this thread talks to the process.
        self._start()

    def holds(self, bundle: Bundle) -> bool:
        return self._process.is_alive() and self._versions.get(bundle.name) == bundle.version

    def load(self, bundle: Bundle) -> asyncio.Future[None]:
        return asyncio.wrap_future(self._thread.submit(self._load, bundle))

    def explain(self, bundle: Bundle, job: Job) -> asyncio.Future[Explanation]:
        return asyncio.wrap_future(self._thread.submit(self._explain, bundle, job))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._stop()

    def _explain(self, bundle: Bundle, job: Job) -> Explanation:
        self._load(bundle)
        explanation: Explanation = self._ask(job, max(job.deadline - time.monotonic(), 0) + OVERRUN_SECONDS)
        return explanation

    def _load(self, bundle: Bundle) -> None:
        if not self._process.is_alive():
            self._start()
        if not self.holds(bundle):
            self._ask(Load(bundle.task, dict(bundle.files)), LOAD_SECONDS)
            self._versions[bundle.name] = bundle.version

    def _ask(self, message: Load | Job, patience: float) -> Any:
        try:
            self._pipe.send(message)
            if not self._pipe.poll(patience):
                raise TimeoutError
            result = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._stop()
            raise Unavailable(f"The {self._method} process stopped; try again shortly") from error
        if isinstance(result, Exception):
            raise result
        return result

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._versions: dict[str, str] = {}
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=work, args=(theirs, self._method), name=self._method)
        process.start()
        self._process = process
        theirs.close()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()
