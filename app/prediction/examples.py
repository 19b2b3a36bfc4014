"""The made-up traces that the API's reference and the workbench show."""

from typing import Any, Self

from pydantic import TypeAdapter

from app.bundle.bundle import Bundle
from app.bundle.parts import Part, Parts
from app.eventlog.as_json import trace_json
from app.eventlog.trace import Trace

EXAMPLES = "examples.json"
EXAMPLES_JSON = TypeAdapter(tuple[Trace, ...])


class ExampleTraces(Part):
    def __init__(self, traces: tuple[Trace, ...]) -> None:
        self.traces = traces

    @classmethod
    def load(cls, parts: Parts) -> Self:
        return cls(EXAMPLES_JSON.validate_json(parts.files[EXAMPLES]))


def example_case(bundle: Bundle) -> dict[str, Any]:
    return {"model": bundle.name, "case_id": "example-1"}


def example_body(bundle: Bundle) -> dict[str, Any]:
    return trace_json(bundle.part(ExampleTraces).traces[0]) | example_case(bundle) | {"what_if": True}
