"""How a case will end, and how sure that is."""

from typing import Any

from pydantic import ValidationError

from app.api.problems import Problem, problem_for
from app.api.questions import submitted
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.api.schemas.answers import BatchOut, PrefixesOut, UncertaintyOut
from app.api.schemas.requests import BatchIn, TraceIn
from app.errors import CounterflowError
from app.predictor.flat import trace_json
from app.service.call import Reply
from app.service.scoring import Question, answer_all, answer_prefixes

router = guarded_router("Scoring")

PART_BYTES = 256 * 1024


@router.post("/predict", response_model=Reply)
@requires("score")
async def predict(body: TraceIn, request: ApiRequest) -> Json:
    """The risk of the undesired outcome, a decision for a gateway, and the remaining time."""
    question = await request.prepare(lambda: _question(body, request))
    return Json(request.call.reply(question, await request.service.scorer.answer(question)))


@router.post("/predict/batch", response_model=BatchOut)
@requires("score")
async def predict_batch(body: BatchIn, request: ApiRequest) -> Json:
    """For each trace, in order, an answer or a problem document."""
    return Json({"results": await request.service.compute.run(lambda: _results(body.traces, request))})


@router.post("/predict/prefixes", response_model=PrefixesOut)
@requires("score")
async def predict_prefixes(body: TraceIn, request: ApiRequest) -> Json:
    """The answer after each event, or after every few of a long trace. It always counts as `what_if`."""
    answers = await request.service.compute.run(
        lambda: answer_prefixes(_question(body, request), len(request.content))
    )
    return Json({"results": [request.call.reply(question, answer) for question, answer in answers]})


@router.post("/uncertainty", response_model=UncertaintyOut)
@requires("score")
async def uncertainty(body: TraceIn, request: ApiRequest) -> Json:
    """The prediction, with the spread of its dropout samples and its credible and conformal intervals."""
    question = await request.prepare(lambda: _question(body, request))
    answer = await request.service.scorer.answer(question)
    credible = answer.probability_low, answer.probability_high
    return Json(
        {
            **request.call.reply(question, answer),
            "outcome": {"mean": answer.sample_mean, "std": answer.sample_std, "credible": credible},
            "remaining_time": answer.remaining,
        }
    )


@router.post("/trace", response_model=dict[str, Any])
@requires("score")
async def read_back(body: TraceIn, request: ApiRequest) -> Json:
    """The trace as the service reads it: in time order, in UTC, and with a history turned into events."""
    return Json(
        await request.prepare(
            lambda: trace_json(submitted(body, request.model(body.model), may_be_empty=True).question.trace)
        )
    )


def _question(body: TraceIn, request: ApiRequest) -> Question:
    return submitted(body, request.model(body.model)).question


def _results(traces: list[Any], request: ApiRequest) -> list[Reply | Problem]:
    """A part at a time: as events, a body of bare names takes a hundred times its size."""
    size = max(len(traces) * PART_BYTES // len(request.content), 1)
    numbered = list(enumerate(traces))
    parts = (dict(numbered[first : first + size]) for first in range(0, len(traces), size))
    return [result for part in parts for result in _part(part, request)]


def _part(traces: dict[int, Any], request: ApiRequest) -> list[Reply | Problem]:
    questions: dict[int, Question] = {}
    faults: dict[int, Problem] = {}
    for position, trace in traces.items():
        try:
            questions[position] = _question(TraceIn.model_validate(trace), request)
        except (ValidationError, CounterflowError) as error:
            faults[position] = problem_for(error)
    replies = {}
    for position, answer in zip(questions, answer_all(list(questions.values())), strict=True):
        if isinstance(answer, CounterflowError):
            faults[position] = problem_for(answer)
        else:
            replies[position] = request.call.reply(questions[position], answer, position)
    request.call.refused_positions.update(faults)
    return [replies.get(position) or faults[position] for position in traces]
