"""Sharing the explain processes among requests, each within its budget."""

import asyncio
import time
from typing import get_args

from app.bundle.bundle import Bundle
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Explanation, Method, Options
from app.counterfactuals.processes.process import ExplainProcess
from app.counterfactuals.processes.worker import Search
from app.errors import Unsupported
from app.prediction.answer import Notice
from app.prediction.queue import PredictionQueue, Question
from app.service.limiting import BoundedPool, Capacity
from app.service.models import Model
from app.service.service import Component, Job, Service

OUT_OF_TIME = Notice("budget", "The budget ran out before the search could answer; allow more with budget_ms")


class Pool:
    """The processes of one method."""

    def __init__(self, method: Method, size: int, queue: int) -> None:
        self.processes = [ExplainProcess(method) for _ in range(size)]
        self._capacity = Capacity("explanations", size + queue)
        self._idle: asyncio.Queue[ExplainProcess] = asyncio.Queue()
        for process in self.processes:
            self._idle.put_nowait(process)

    async def explain(self, bundle: Bundle, search: Search) -> Explanation:
        with self._capacity:
            process = await self._idle.get()
            running = process.explain(bundle, search)
            # The caller may give up first, but the process is free only when it has finished.
            running.add_done_callback(lambda _: self._idle.put_nowait(process))
            return await asyncio.shield(running)


class Explainers(Component):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        settings = service.settings
        sizes = (settings.search_processes, settings.revised_plus_processes)
        self._pools = {
            method: Pool(method, size, settings.explain_queue)
            for method, size in zip(get_args(Method), sizes, strict=True)
            if size
        }
        self.threads = BoundedPool("explanations", threads=1, queue=settings.max_requests)
        """For the work beside the search, which must not spend its budget behind large batches."""
        self._processes = [process for pool in self._pools.values() for process in pool.processes]

    async def prepare(self, model: Model) -> Model:
        """Load and warm the bundle wherever it is missing."""
        await asyncio.gather(
            *(each.load(model.bundle) for each in self._processes if not each.holds(model.bundle))
        )
        return model

    def jobs(self) -> dict[Job, float]:
        return {self._replace_dead: 1}

    async def _replace_dead(self) -> None:
        if not all(process.is_alive for process in self._processes):
            for model in self.service.models:
                await self.prepare(model)

    async def explain(self, question: Question, options: Options) -> Explanation:
        """Answers within `options.budget` seconds, with the prediction alone if need be."""
        if options.method not in self._pools:
            raise Unsupported(f"method: {options.method} is switched off on this server")
        model, trace = question.model, question.trace
        reserve = min(
            options.budget / 10, 0.1
        )  # To record and send the answer; twice more to wind up the search.
        state = model.calibration.state if model.calibration else None
        search = Search(
            model.bundle.name, state, trace, options, time.monotonic() + options.budget - 3 * reserve
        )
        try:
            async with asyncio.timeout(options.budget - reserve):
                return await self._pools[options.method].explain(model.bundle, search)
        except TimeoutError:
            answer = await self.service.component(PredictionQueue).answer(question)
            report = model.bundle.part(Explainer).rules.report(trace)
            return Explanation(answer, options.method, True, report, (), OUT_OF_TIME)

    def close(self) -> None:
        for process in self._processes:
            process.close()
