"""What staff should do now."""

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.prediction.questions import submitted
from app.prediction.queue import PredictionQueue
from app.prediction.schemas import TraceIn
from app.recommendations.replies import RecommendationOut, advice_for, advised_reply

router = guarded_router("Recommendations")


@router.post("/recommend", response_model=RecommendationOut)
@requires("score")
async def recommend(body: TraceIn, request: ApiRequest) -> Json:
    """The prediction, what staff can do now and what that gains over usual practice, and what comes next."""
    question = await request.prepare(lambda: submitted(body, request.model(body.model)).question)
    answer = await request.service.component(PredictionQueue).answer(question)
    advice = await request.prepare(lambda: advice_for(question, answer))
    return Json({**advised_reply(request.call, question, answer, advice), **advice._asdict()})
