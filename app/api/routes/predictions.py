"""How a case will end, and how sure that is."""

from typing import Any

from pydantic import ValidationError

from app.api.audited import Context
from app.api.problems import Problem, problem_for
from app.api.questions import submitted
from app.api.routing import ContextDep, guarded_router
from app.api.schemas.answers import BatchOut, PrefixesOut, UncertaintyOut
from app.api.schemas.requests import BatchIn, TraceIn
from app.errors import CounterflowError
from app.predictor.flat import trace_json
from app.service.call import Reply
from app.service.scoring import Question, answer_all, answer_prefixes

router = guarded_router("Scoring")

PART_BYTES = 256 * 1024


@router.post("/predict")
async def predict(body: TraceIn, context: ContextDep) -> Reply:
    """The risk of the undesired outcome, a decision for a gateway, and the remaining time."""
    question = await context.prepare(lambda: _question(body, context))
    return context.call.reply(question, await context.service.scorer.answer(question))


@router.post("/predict/batch")
async def predict_batch(body: BatchIn, context: ContextDep) -> BatchOut:
    """For each trace, in order, an answer or a problem document."""
    return {"results": await context.service.compute.run(lambda: _results(body.traces, context))}


@router.post("/predict/prefixes")
async def predict_prefixes(body: TraceIn, context: ContextDep) -> PrefixesOut:
    """The answer after each event, or after every few of a long trace. It always counts as `what_if`."""
    answers = await context.service.compute.run(lambda: answer_prefixes(_question(body, context)))
    return {"results": [context.call.reply(question, answer) for question, answer in answers]}


@router.post("/uncertainty")
async def uncertainty(body: TraceIn, context: ContextDep) -> UncertaintyOut:
    """The prediction, with the spread of its dropout samples and its credible and conformal intervals."""
    question = await context.prepare(lambda: _question(body, context))
    answer = await context.service.scorer.answer(question)
    credible = answer.probability_low, answer.probability_high
    return {
        **context.call.reply(question, answer),
        "outcome": {"mean": answer.sample_mean, "std": answer.sample_std, "credible": credible},
        "remaining_time": answer.remaining,
    }


@router.post("/trace")
async def read_back(body: TraceIn, context: ContextDep) -> dict[str, Any]:
    """The trace as the service reads it: in time order, in UTC, and with a history turned into events."""
    return await context.prepare(
        lambda: trace_json(submitted(body, context.model(body.model), may_be_empty=True).question.trace)
    )


def _question(body: TraceIn, context: Context) -> Question:
    return submitted(body, context.model(body.model)).question


def _results(traces: list[Any], context: Context) -> list[Reply | Problem]:
    """A part at a time: as events, a body of bare names takes a hundred times its size."""
    size = max(len(traces) * PART_BYTES // context.size, 1)
    numbered = list(enumerate(traces))
    parts = (dict(numbered[first : first + size]) for first in range(0, len(traces), size))
    return [result for part in parts for result in _part(part, context)]


def _part(traces: dict[int, Any], context: Context) -> list[Reply | Problem]:
    questions: dict[int, Question] = {}
    faults: dict[int, Problem] = {}
    for position, trace in traces.items():
        try:
            questions[position] = _question(TraceIn.model_validate(trace), context)
        except (ValidationError, CounterflowError) as error:
            faults[position] = problem_for(error)
    replies = {}
    for position, answer in zip(questions, answer_all(list(questions.values())), strict=True):
        if isinstance(answer, CounterflowError):
            faults[position] = problem_for(answer)
        else:
            replies[position] = context.call.reply(questions[position], answer, position)
    context.call.refused_positions.update(faults)
    return [replies.get(position) or faults[position] for position in traces]
