"""Undesired if the case takes a certain step."""

from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import UNDESIRED, Standing, Timeline
from app.eventlog.sections import Names
from app.eventlog.trace import Trace


class ActivityOutcome(Outcome):
    activity: Names

    def judge(self, timeline: Timeline) -> Standing:
        happened = timeline.since(UNDESIRED)[timeline.trace, timeline.length]
        return Standing(happened, timeline.ended & ~happened, timeline.ended)

    def before(self, trace: Trace) -> Trace:
        return super().before(trace._replace(events=trace.events[: trace.first(self.activity)]))

    @property
    def named(self) -> dict[str, tuple[Names, int]]:
        return {"activity": (self.activity, UNDESIRED)}

    @property
    def endings(self) -> Names:
        return self.activity
