"""A process that computes counterfactuals, so that a long search never holds the server's interpreter.

Not a loky executor: its workers outlive a server that is killed, and it cannot time out one job.
"""

import asyncio
import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from app.bundle.bundle import Bundle
from app.bundle.parts import Parts
from app.counterfactuals.explanation import Explanation, Method
from app.counterfactuals.processes.worker import Search, work
from app.errors import Unavailable

LOAD_SECONDS = 300
OVERRUN_SECONDS = 20
"""A process that is this far past its deadline is replaced."""


class ExplainProcess:
    def __init__(self, method: Method) -> None:
        self._method = method
        self._thread = ThreadPoolExecutor(1, method)  # Only this thread talks to the process.
        self._start()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def holds(self, bundle: Bundle) -> bool:
        return self.is_alive and self._versions.get(bundle.name) == bundle.version

    def load(self, bundle: Bundle) -> asyncio.Future[None]:
        return asyncio.wrap_future(self._thread.submit(self._load, bundle))

    def explain(self, bundle: Bundle, search: Search) -> asyncio.Future[Explanation]:
        return asyncio.wrap_future(self._thread.submit(self._explain, bundle, search))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._stop()

    def _explain(self, bundle: Bundle, search: Search) -> Explanation:
        self._load(bundle)
        explanation: Explanation = self._ask(
            search, max(search.deadline - time.monotonic(), 0) + OVERRUN_SECONDS
        )
        return explanation

    def _load(self, bundle: Bundle) -> None:
        if not self.is_alive:
            self._start()
        if not self.holds(bundle):
            self._ask(bundle.unloaded(), LOAD_SECONDS)
            self._versions[bundle.name] = bundle.version

    def _ask(self, message: Parts | Search, timeout: float) -> Any:
        try:
            self._pipe.send(message)
            if not self._pipe.poll(timeout):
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
