"""What prediction adds to counterflow."""

from typing import Any

from app.bundle.bundle import Bundle
from app.eventlog.as_json import trace_json
from app.prediction.examples import ExampleTraces, example_body
from app.prediction.predictor import Predictor
from app.prediction.queue import PredictionQueue
from app.prediction.routes import router
from app.service.capability import Capability


def card(bundle: Bundle) -> dict[str, Any]:
    predictor = bundle.part(Predictor)
    encoding = predictor.encoding
    return {
        "activities": list(encoding.activities),
        "attributes": {"numbers": list(encoding.numbers), "categories": list(encoding.categories)},
        "threshold": predictor.threshold,
        "timed": encoding.timed,
        "examples": [trace_json(trace) for trace in bundle.part(ExampleTraces).traces],
    }


def examples(bundle: Bundle) -> dict[str, Any]:
    body = example_body(bundle)
    alone = ("/predict", "/predict/prefixes", "/uncertainty", "/trace")
    return {**dict.fromkeys(alone, body), "/predict/batch": {"traces": [body]}}


capability = Capability(
    router,
    parts=[Predictor, ExampleTraces],
    fitter="app.prediction.fit.fitter:PredictionFitter",
    components=[PredictionQueue],
    card=card,
    examples=examples,
)
