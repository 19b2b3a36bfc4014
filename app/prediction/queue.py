"""Predicting for many callers at once: a call to the network costs far more than a trace in it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from app.errors import CounterflowError
from app.eventlog.trace import Trace
from app.prediction.answer import Answer, Label, Notice
from app.prediction.endings import with_known_ending
from app.prediction.predictor import Predictor
from app.service.limiting import Batcher
from app.service.models import Model
from app.service.service import Component, Service

SHORT_TRACE = 200
"""Up to this many events, handing a trace to a thread costs more than predicting for it."""
PREFIX_EVENTS, PREFIX_BYTES = 50_000, 32 * 2**20
"""About how much the prefixes of one trace may hold between them."""


class Question(NamedTuple):
    model: Model
    trace: Trace
    coverage: float = 0.9
    what_if: bool = False
    """The trace is no real case, so monitoring and calibration must not see it."""
    warnings: tuple[Notice, ...] = ()
    from_store: bool = False
    reported: Label | None = None
    """The stored case's outcome, if /outcomes gave it."""

    def concluded(self, answer: Answer) -> Answer:
        return with_known_ending(answer, self.trace, self.model.bundle.task, self.reported)


class PredictionQueue(Component):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._batcher = Batcher(self._answer_now, largest=32)

    async def answer(self, question: Question) -> Answer:
        if len(question.trace.events) <= SHORT_TRACE:
            result = await self._batcher.submit(question)
        else:
            [result] = await self.service.compute.run(lambda: answer_all([question]))
        if isinstance(result, Exception):
            raise result
        return result

    @staticmethod
    async def _answer_now(questions: list[Question]) -> Sequence[Answer | Exception]:
        return answer_all(questions)


def answer_all(questions: Sequence[Question]) -> list[Answer | CounterflowError]:
    """In order, each an answer or the reason why that one trace has none."""
    groups = defaultdict(list)
    for index, question in enumerate(questions):
        groups[id(question.model)].append(index)
    results: dict[int, Answer | CounterflowError] = {}
    for indices in groups.values():
        results.update(
            zip(indices, _answer_by_one_model([questions[index] for index in indices]), strict=True)
        )
    return [results[index] for index in range(len(questions))]


def answer_prefixes(whole: Question, size: int) -> list[tuple[Question, Answer]]:
    """Shortest first, and last the trace as it was sent, which took `size` bytes."""
    length = len(whole.trace.events)
    stride = math.ceil(length / 2 * max(length / PREFIX_EVENTS, size / PREFIX_BYTES))
    traces = [*map(whole.trace.prefix, reversed(range(length - stride, 0, -stride))), whole.trace]
    *earlier, last = whole.model.bundle.part(Predictor).predict(traces, whole.coverage)
    questions = [whole._replace(trace=trace, what_if=True) for trace in traces]
    return list(zip(questions, [*_naming_unknowns_once(earlier), whole.concluded(last)], strict=True))


def _naming_unknowns_once(answers: Iterable[Answer]) -> Iterator[Answer]:
    """Quoted again at each prefix, unknown names would be hundreds of times the size of the request."""
    given: set[Notice] = set()
    for answer in answers:
        yield answer._replace(warnings=tuple(each for each in answer.warnings if each not in given))
        given.update(each for each in answer.warnings if each.code.startswith("unknown_"))


def _answer_by_one_model(questions: Sequence[Question]) -> Sequence[Answer | CounterflowError]:
    traces, coverages = [each.trace for each in questions], [each.coverage for each in questions]
    try:
        answers = questions[0].model.bundle.part(Predictor).predict(traces, coverages)
        return list(map(Question.concluded, questions, answers, strict=True))
    except CounterflowError as error:
        if len(questions) == 1:
            return [error]
        half = len(questions) // 2
        return [*_answer_by_one_model(questions[:half]), *_answer_by_one_model(questions[half:])]
