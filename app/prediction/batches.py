"""A batch of traces, each of which is answered or refused by itself."""

from typing import Any

from pydantic import ValidationError

from app.api.problems import Problem, problem_for
from app.errors import CounterflowError
from app.prediction.questions import submitted
from app.prediction.queue import Question, answer_all
from app.prediction.replies import Reply, reply_to
from app.prediction.schemas import TraceIn
from app.service.call import Call
from app.service.models import Models

PART_BYTES = 256 * 1024


def answer_batch(traces: list[Any], size: int, call: Call, models: Models) -> list[Reply | Problem]:
    """A part of its `size` bytes at a time: as events, bare names take a hundred times their size."""
    count = max(len(traces) * PART_BYTES // size, 1)
    numbered = list(enumerate(traces))
    parts = (dict(numbered[first : first + count]) for first in range(0, len(traces), count))
    return [result for part in parts for result in _answer_part(part, call, models)]


def _answer_part(traces: dict[int, Any], call: Call, models: Models) -> list[Reply | Problem]:
    questions: dict[int, Question] = {}
    faults: dict[int, Problem] = {}
    for position, trace in traces.items():
        if isinstance(trace, Exception):  # It named a stored case, which could not be filled in.
            faults[position] = problem_for(trace)
            continue
        try:
            body = TraceIn.model_validate(trace)
            questions[position] = submitted(body, call.model(models, body.model)).question
        except (ValidationError, CounterflowError) as error:
            faults[position] = problem_for(error)
    replies = {}
    for position, answer in zip(questions, answer_all(list(questions.values())), strict=True):
        if isinstance(answer, CounterflowError):
            faults[position] = problem_for(answer)
        else:
            replies[position] = reply_to(call, questions[position], answer, position)
    call.refused_positions.update(faults)
    return [replies.get(position) or faults[position] for position in traces]
