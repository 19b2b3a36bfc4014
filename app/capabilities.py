"""The list of capabilities. They are fitted, and their routes are tried, in this order."""

from importlib import import_module

from app.service.capability import Capability

FOLDERS = (
    "prediction",
    "why",
    "counterfactuals",
    "recommendations",
    "processing_time",
    "curves",
    "cases",
    "impact",
    "audit",
    "web",
)

CAPABILITIES: list[Capability] = [import_module(f"app.{name}.capability").capability for name in FOLDERS]
