"""An ending that a case's events do not show overrules what the model reads in them."""

from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.prediction.answer import Answer, Label, Notice

BEYOND_EVENTS = Notice(
    "outcome_observed", "The outcome rests on a report or on when the case was closed, and not on its events."
)


def with_known_ending(answer: Answer, trace: Trace, task: Task, reported: Label | None) -> Answer:
    """The same answer where nothing more is known, or where it says so already."""
    outcome: Label | None = reported or ("undesired" if task.lost_in_silence(trace) else None)
    if outcome is None or (answer.reason == "outcome_observed" and answer.predicted == outcome):
        return answer
    certainty = float(outcome == "undesired")
    return answer._replace(
        probability=certainty,
        probability_low=certainty,
        probability_high=certainty,
        sample_mean=certainty,
        sample_std=0.0,
        predicted=outcome,
        prediction_set=(outcome,),
        decision="at_risk" if certainty else "on_track",
        reason="outcome_observed",
        profile="low",
        evidence=None,
    )
