"""What open cases, feedback and monitoring add to counterflow."""

from typing import Any

from fastapi import APIRouter

from app.bundle.bundle import Bundle
from app.cases.live_metrics import LiveMetrics
from app.cases.recalibration import Calibrator
from app.cases.routes import router as monitoring_router
from app.cases.stored.by_id import fill_in_stored_cases
from app.cases.worklist.rescorer import Rescorer
from app.cases.worklist.routes import router as worklist_router
from app.eventlog.as_json import iso_time
from app.prediction.examples import example_body, example_case
from app.service.capability import Capability


def examples(bundle: Bundle) -> dict[str, Any]:
    case = example_case(bundle)
    first = {"timestamp": iso_time(bundle.trained_at.timestamp())} | example_body(bundle)["events"][0]
    return {
        "/events": {"model": bundle.name, "events": [{"case_id": case["case_id"], **first}]},
        "/cases": {"model": bundle.name},
        "/cases/{case_id:path}": case,
        "/outcomes": case | {"outcome": "desired"},
    }


router = APIRouter()
router.include_router(worklist_router)
router.include_router(monitoring_router)

capability = Capability(
    router,
    components=[Calibrator, LiveMetrics, Rescorer],
    examples=examples,
    complete_body=fill_in_stored_cases,
)
