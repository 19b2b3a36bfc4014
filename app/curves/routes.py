"""How a prediction moves with one feature."""

from pydantic import Field

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.curves.model import Curves
from app.curves.points import Curve, Target
from app.prediction.questions import read_step, submitted
from app.prediction.schemas import StepIn, TraceIn

router = guarded_router("Curves")


class IceIn(TraceIn):
    feature: str
    target: Target = "outcome"
    next: StepIn | None = Field(None, description="Needed for the target processing_time.")


@router.post("/uncertainty/ice", response_model=Curve)
@requires("score")
async def ice(body: IceIn, request: ApiRequest) -> Json:
    """This case's prediction and its uncertainty at each value of a feature."""
    model, may_be_empty = request.model(body.model), body.target == "processing_time"
    question = await request.prepare(lambda: submitted(body, model, may_be_empty).question)
    curves, step = model.bundle.part(Curves), read_step(body.next, model) if body.next else None
    curve = await request.service.compute.run(
        lambda: curves.ice(
            question.trace, body.feature, body.target, model.bundle, step, body.coverage, question.reported
        )
    )
    return Json(curve)


@router.get("/models/{name}/pdp", response_model=Curve)
@requires("read")
async def partial_dependence(
    name: str, request: ApiRequest, feature: str, target: Target = "outcome"
) -> Json:
    """The mean ICE curve of a feature, with the share of each uncertainty profile."""
    return Json(request.model(name).bundle.part(Curves).pdp(feature, target))
