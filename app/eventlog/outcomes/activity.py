"""Undesired if the case takes a certain step."""

from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.sections import Names
from app.eventlog.trace import Trace


class ActivityOutcome(Outcome):
    activity: Names

    def label(self, trace: Trace) -> bool:
        return trace.first(self.activity) is not None

    def settled(self, trace: Trace) -> bool | None:
        return self.label(trace) or None

    def before(self, trace: Trace) -> Trace:
        return trace._replace(events=trace.events[: trace.first(self.activity)])

    @property
    def named(self) -> dict[str, Names]:
        return {"activity": self.activity}

    @property
    def endings(self) -> Names:
        return self.activity
