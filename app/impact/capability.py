"""What the control group adds to counterflow."""

from app.impact.routes import router
from app.service.capability import Capability

capability = Capability(router, examples=lambda bundle: {"/impact": {"model": bundle.name}})
