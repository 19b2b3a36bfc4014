"""What counterfactuals and rules add to counterflow."""

from typing import Any

from app.bundle.bundle import Bundle
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.processes.pool import Explainers
from app.counterfactuals.routes import router
from app.prediction.examples import example_body
from app.service.capability import Capability


def examples(bundle: Bundle) -> dict[str, Any]:
    body = example_body(bundle)
    return {"/explain": body | {"count": 3}, "/conformance": body}


capability = Capability(
    router,
    parts=[Explainer],
    fitter="app.counterfactuals.fit.fitter:CounterfactualFitter",
    components=[Explainers],
    examples=examples,
)
