"""An example for each route, made from a loaded bundle so that it works as it stands."""

from typing import Any

from app.api.routes.audit import LATEST
from app.bundle.bundle import Bundle
from app.predictor.flat import trace_json

CASE_ID = "example-1"


def example_bodies(bundle: Bundle) -> dict[str, Any]:
    case = {"model": bundle.name, "case_id": CASE_ID}
    trace = trace_json(bundle.examples[0]) | case | {"what_if": True}
    step = {"activity": bundle.examples[0].events[-1].activity}
    return {
        **dict.fromkeys(("/predict", "/predict/prefixes", "/uncertainty", "/conformance", "/trace"), trace),
        "/predict/batch": {"traces": [trace]},
        "/explain": trace | {"count": 3},
        "/processing-time": trace | {"next": step, "explain": True},
        "/uncertainty/ice": trace | _curve(bundle),
        "/outcomes": case | {"outcome": "desired"},
        "/audit/erasures": case,
    }


def example_parameters(bundle: Bundle) -> dict[str, str]:
    return {"name": bundle.name, "request_id": LATEST, **_curve(bundle)}


def _curve(bundle: Bundle) -> dict[str, str]:
    return {"feature": next(iter(bundle.curves.features.get("outcome", ())), ""), "target": "outcome"}
