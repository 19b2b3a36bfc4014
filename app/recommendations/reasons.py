"""Why a case gets no recommendation."""

from collections.abc import Sequence

from app.eventlog.trace import Trace
from app.prediction.answer import Answer, Notice
from app.recommendations.results import Option

OUTDATED = Notice(
    "not_trained", "This model was trained before counterflow gave recommendations; train it again."
)
NO_ACTIONS = Notice(
    "no_actions",
    "The task names nothing that staff can do and the log shows. List it under [actions], and train again.",
)
CONTROL_GROUP = Notice(
    "control_group", "This case is in the control group, which gets no advice. Handle it as usual."
)
OBSERVED = Notice("outcome_observed", "The outcome is settled, so nothing can change it.")
FINISHED = Notice("finished", "The case has finished.")
UNREADABLE = Notice("unknown_activities", "The model has never seen most of this case's activities.")
NOT_NOW = Notice("not_now", "At a moment like this, similar cases had no choice that the rules allow.")
NO_GAIN = Notice("no_gain", "The log shows nothing that would now do better than usual practice.")
TOO_UNCERTAIN = Notice("too_uncertain", "An option may help, but the log holds too little to be sure of it.")


def beyond_advice(trace: Trace, answer: Answer) -> Notice | None:
    if answer.reason == "outcome_observed":
        return OBSERVED
    if trace.finished:
        return FINISHED
    return UNREADABLE if answer.reason == "unknown_activities" or not trace.events else None


def none_chosen(options: Sequence[Option], least: float) -> Notice:
    if not options:
        return NOT_NOW
    return TOO_UNCERTAIN if options[0].gain > least else NO_GAIN
