"""How long a step will take."""

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.prediction.answer import Notice
from app.prediction.questions import read_step, submitted
from app.prediction.replies import Identity, identity
from app.prediction.schemas import StepIn, TraceIn
from app.processing_time.model import ProcessingTime
from app.processing_time.results import GlobalAttribution, IntervalAttribution
from app.uncertainty.profiles import Profile

router = guarded_router("Processing time")


class ProcessingTimeIn(TraceIn):
    next: StepIn
    explain: bool = False


class ProcessingTimeOut(Identity):
    point: float
    quantiles: tuple[float, float]
    conformal: tuple[float, float | None]
    profile: Profile
    warnings: tuple[Notice, ...]
    attribution: IntervalAttribution | None


@router.post("/processing-time", response_model=ProcessingTimeOut)
@requires("score")
async def processing_time(body: ProcessingTimeIn, request: ApiRequest) -> Json:
    """How long the next step will take and, with `explain`, what makes that uncertain."""
    model = request.model(body.model)
    forest, step = model.bundle.part(ProcessingTime), read_step(body.next, model)
    question = await request.prepare(lambda: submitted(body, model, may_be_empty=True).question)
    estimate = await request.prepare(lambda: forest.estimate(question.trace, step, body.coverage))
    attribution = None
    if body.explain:
        attribution = await request.service.compute.run(
            lambda: forest.attribute(question.trace, step, body.coverage)
        )
    figures = vars(estimate) | {"warnings": question.warnings + estimate.warnings}
    return Json({**identity(request.call, question), **figures, "attribution": attribution})


@router.get("/models/{name}/attribution", response_model=GlobalAttribution)
@requires("read")
async def attribution(name: str, request: ApiRequest) -> Json:
    """Global SHAP values of the processing-time interval, and dependence points by profile."""
    return Json(request.model(name).bundle.part(ProcessingTime).attribution)
