"""What recommendations add to counterflow."""

from typing import Any

from app.bundle.bundle import Bundle
from app.prediction.examples import example_body
from app.recommendations.recommender import Recommender
from app.recommendations.routes import router
from app.service.capability import Capability


def card(bundle: Bundle) -> dict[str, Any]:
    recommender = bundle.find(Recommender)
    return {"recommends": bool(recommender and recommender.menu.options)}


capability = Capability(
    router,
    parts=[Recommender],
    fitter="app.recommendations.fit.fitter:RecommendationFitter",
    card=card,
    examples=lambda bundle: {"/recommend": example_body(bundle)},
)
