"""How a case will end, and how sure that is."""

from typing import Any

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.eventlog.as_json import trace_json
from app.prediction.batches import answer_batch
from app.prediction.questions import submitted
from app.prediction.queue import PredictionQueue, Question, answer_prefixes
from app.prediction.replies import Reply, reply_to
from app.prediction.schemas import BatchIn, BatchOut, PrefixesOut, TraceIn, UncertaintyOut

router = guarded_router("Scoring")


@router.post("/predict", response_model=Reply)
@requires("score")
async def predict(body: TraceIn, request: ApiRequest) -> Json:
    """The risk of the undesired outcome, a decision for a gateway, and the remaining time."""
    question = await request.prepare(lambda: _question(body, request))
    return Json(
        reply_to(request.call, question, await request.service.component(PredictionQueue).answer(question))
    )


@router.post("/predict/batch", response_model=BatchOut)
@requires("score")
async def predict_batch(body: BatchIn, request: ApiRequest) -> Json:
    """For each trace, in order, an answer or a problem document."""
    size, service = len(request.content), request.service
    results = await service.compute.run(lambda: answer_batch(body.traces, size, request.call, service.models))
    return Json({"results": results})


@router.post("/predict/prefixes", response_model=PrefixesOut)
@requires("score")
async def predict_prefixes(body: TraceIn, request: ApiRequest) -> Json:
    """The answer after each event, or after every few of a long trace. It always counts as `what_if`."""
    answers = await request.service.compute.run(
        lambda: answer_prefixes(_question(body, request), len(request.content))
    )
    return Json({"results": [reply_to(request.call, question, answer) for question, answer in answers]})


@router.post("/uncertainty", response_model=UncertaintyOut)
@requires("score")
async def uncertainty(body: TraceIn, request: ApiRequest) -> Json:
    """The prediction, with the spread of its dropout samples and its credible and conformal intervals."""
    question = await request.prepare(lambda: _question(body, request))
    answer = await request.service.component(PredictionQueue).answer(question)
    credible = answer.probability_low, answer.probability_high
    return Json(
        {
            **reply_to(request.call, question, answer),
            "outcome": {"mean": answer.sample_mean, "std": answer.sample_std, "credible": credible},
            "remaining_time": answer.remaining,
        }
    )


@router.post("/trace", response_model=dict[str, Any])
@requires("score")
async def read_back(body: TraceIn, request: ApiRequest) -> Json:
    """The trace as the service reads it: in time order, in UTC, and with a history turned into events."""
    asked = await request.prepare(lambda: submitted(body, request.model(body.model), may_be_empty=True))
    return Json(await request.prepare(lambda: trace_json(asked.question.trace)))


def _question(body: TraceIn, request: ApiRequest) -> Question:
    return submitted(body, request.model(body.model)).question
