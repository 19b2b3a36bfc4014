"""What feedback and monitoring add to counterflow."""

from app.cases.live_coverage import LiveCoverage
from app.cases.recalibration import Calibrator
from app.cases.routes import router
from app.prediction.examples import example_case
from app.service.capability import Capability

capability = Capability(
    router,
    components=[Calibrator, LiveCoverage],
    examples=lambda bundle: {"/outcomes": example_case(bundle) | {"outcome": "desired"}},
)
