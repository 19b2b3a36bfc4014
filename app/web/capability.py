"""What the workbench adds to counterflow."""

from app.service.capability import Capability
from app.web.routes import router

capability = Capability(router)
