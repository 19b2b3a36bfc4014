"""A step's processing time, and how a prediction moves with one feature."""

from app.api.questions import read_events, submitted
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.api.schemas.answers import ProcessingTimeOut
from app.api.schemas.requests import IceIn, ProcessingTimeIn, StepIn
from app.eventlog.trace import Event
from app.predictor.processing_time.model import required
from app.service.models import Model
from app.uncertainty.curves import Curve

router = guarded_router("Scoring")


@router.post("/processing-time", response_model=ProcessingTimeOut)
@requires("score")
async def processing_time(body: ProcessingTimeIn, request: ApiRequest) -> Json:
    """How long the next step will take and, with `explain`, what makes that uncertain."""
    model = request.model(body.model)
    forest, step = required(model.bundle.processing_time), _step(body.next, model)
    question = await request.prepare(lambda: submitted(body, model, may_be_empty=True).question)
    estimate = await request.prepare(lambda: forest.estimate(question.trace, step, body.coverage))
    attribution = None
    if body.explain:
        attribution = await request.service.compute.run(
            lambda: forest.attribute(question.trace, step, body.coverage)
        )
    return Json(
        {
            **request.call.identity(question),
            "point": estimate.point,
            "quantiles": estimate.quantiles,
            "conformal": estimate.conformal,
            "profile": estimate.profile,
            "warnings": question.warnings + estimate.warnings,
            "attribution": attribution,
        }
    )


@router.post("/uncertainty/ice", response_model=Curve)
@requires("score")
async def ice(body: IceIn, request: ApiRequest) -> Json:
    """This case's prediction and its uncertainty at each value of a feature."""
    model = request.model(body.model)
    return Json(
        await request.service.compute.run(
            lambda: model.bundle.curves.ice(
                submitted(body, model, may_be_empty=body.target == "processing_time").question.trace,
                body.feature,
                body.target,
                predictor=model.predictor,
                processing_time=model.bundle.processing_time,
                step=_step(body.next, model) if body.next else None,
                coverage=body.coverage,
            )
        )
    )


def _step(given: StepIn, model: Model) -> Event:
    return read_events([given], model.bundle.task.log.timezone)[0]
