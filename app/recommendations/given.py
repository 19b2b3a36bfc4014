"""What is kept of a recommendation, to tell later whether it was taken."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import orjson

from app.eventlog.trace import Trace, Value
from app.recommendations.results import Option


class Given(NamedTuple):
    length: int
    """How many events the case had."""
    after: float | None
    """The time of the last of them."""
    activity: str | None
    """None for waiting."""
    resource: str | None
    attributes: Mapping[str, Value]

    @classmethod
    def of(cls, option: Option | None, trace: Trace) -> Self | None:
        if option is None or trace.case_id is None:
            return None
        last = trace.events[-1]
        return cls(len(trace.events), last.timestamp, option.activity, option.resource, option.attributes)

    def as_json(self) -> str:
        return orjson.dumps(tuple(self)).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(*orjson.loads(text))
