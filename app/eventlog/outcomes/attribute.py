"""Undesired if an attribute ends with a certain value."""

from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.trace import Trace, Value, as_text


class AttributeOutcome(Outcome):
    attribute: str
    equals: Value

    def label(self, trace: Trace) -> bool | None:
        for attributes in (*(event.attributes for event in reversed(trace.events)), trace.attributes):
            if self.attribute in attributes:
                return as_text(attributes[self.attribute]) == as_text(self.equals)
        return None

    @property
    def label_column(self) -> str:
        return self.attribute
