"""Undesired if an attribute ends with a certain value."""

from collections.abc import Mapping

from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import Standing, Timeline
from app.eventlog.trace import Trace, Value, as_text


class AttributeOutcome(Outcome):
    attribute: str
    equals: Value

    def judge(self, timeline: Timeline) -> Standing:
        """A running case's value settles nothing: every case may start with `paid = false`."""
        matches, ended = timeline.latest_value(), timeline.ended
        return Standing(ended & (matches == 1), ended & (matches == 0), ended)

    def as_number(self, value: Value) -> float:
        return float(as_text(value) == as_text(self.equals))

    def before(self, trace: Trace) -> Trace:
        events = tuple(
            event._replace(attributes=self._others(event.attributes))
            if self.attribute in event.attributes
            else event
            for event in trace.events
        )
        return trace._replace(events=events, attributes=self._others(trace.attributes))

    @property
    def label_column(self) -> str:
        return self.attribute

    def _others(self, attributes: Mapping[str, Value]) -> dict[str, Value]:
        return {name: value for name, value in attributes.items() if name != self.attribute}
