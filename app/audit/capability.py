"""What the audit log's readers add to counterflow."""

from app.audit.archive import Archivist
from app.audit.retention import Retention
from app.audit.routes import LATEST, router
from app.prediction.examples import example_case
from app.service.capability import Capability

capability = Capability(
    router,
    components=[Archivist, Retention],
    examples=lambda bundle: {
        "/audit/erasures": example_case(bundle),
        "/audit/{request_id}": {"request_id": LATEST},
    },
)
