"""What curves add to counterflow."""

from typing import Any

from app.bundle.bundle import Bundle
from app.curves.model import Curves
from app.curves.routes import router
from app.prediction.examples import example_body
from app.service.capability import Capability


def examples(bundle: Bundle) -> dict[str, Any]:
    curve = {"feature": next(iter(bundle.part(Curves).features.get("outcome", ())), ""), "target": "outcome"}
    return {"/uncertainty/ice": example_body(bundle) | curve, "/models/{name}/pdp": curve}


capability = Capability(
    router,
    parts=[Curves],
    fitter="app.curves.fit:CurvesFitter",
    card=lambda bundle: {"curves": bundle.part(Curves).features},
    examples=examples,
)
