"""What processing times add to counterflow."""

from typing import Any

from app.bundle.bundle import Bundle
from app.prediction.examples import example_body
from app.processing_time.model import ProcessingTime
from app.processing_time.routes import router
from app.service.capability import Capability


def examples(bundle: Bundle) -> dict[str, Any]:
    body = example_body(bundle)
    return {
        "/processing-time": body | {"next": {"activity": body["events"][-1]["activity"]}, "explain": True}
    }


capability = Capability(
    router,
    parts=[ProcessingTime],
    fitter="app.processing_time.fit.fitter:ProcessingTimeFitter",
    card=lambda bundle: {"processing_time": bundle.find(ProcessingTime) is not None},
    examples=examples,
)
