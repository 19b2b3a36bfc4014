"""Why there is no counterfactual."""

import numpy as np

from app.counterfactuals.deadline import Deadline
from app.counterfactuals.problem import Problem
from app.predictor.answer import Answer, Notice


def needless(submitted: Answer, finished: bool) -> Notice | None:
    """What the prediction alone settles."""
    if submitted.decision == "on_track":
        return Notice("on_track", "The case is on track, so nothing needs to change.")
    if submitted.reason == "outcome_observed" and not finished:
        return Notice(
            "outcome_observed", "The undesired outcome has already happened; no next step undoes it."
        )
    if submitted.reason == "unknown_activities":
        return Notice("unknown_activities", "The model does not know most of this trace's activities.")
    return None


def hopeless(problem: Problem) -> Notice | None:
    """What the limits on editing settle."""
    if not problem.ids:
        return Notice("no_events", "Nothing happened before the outcome, so there is nothing to change.")
    if problem.frozen == len(problem.ids) and (problem.finished or problem.horizon == 0):
        events = "event before the outcome" if len(problem.ids) < problem.answer.events_used else "event"
        return Notice("frozen", f"Every {events} is frozen, and no step may be added.")
    if (
        problem.answer.reason == "outcome_observed"
        and problem.flips(problem.risk([problem.ids]))[0]
        and not problem.broken([problem.ids]).any()
    ):
        return Notice("not_foreseen", "Up to the outcome, the model expected this case to end well.")
    if not problem.controllable.any():
        return Notice("nothing_controllable", "No activity may be added, removed or moved.")
    return None


def not_found(problem: Problem, deadline: Deadline) -> Notice:
    if deadline.cut_short:
        return Notice(
            "budget", "The time ran out before a counterfactual was found; allow a larger budget_ms."
        )
    for index in np.flatnonzero(problem.broken([problem.ids])[0]):
        if not problem.controllable[problem.named_by(np.arange(len(problem.rules)) == index)].any():
            rule = problem.rules[index]
            return Notice("rules", f"The trace breaks {rule.text}, whose activities are not controllable.")
    if problem.answer.predicted == "desired":
        return Notice(
            "already_desired", "The trace is predicted desired, and no allowed change made that surer."
        )
    scope = "" if problem.finished else f" within the horizon of {problem.horizon} added steps"
    return Notice(
        "not_found", f"No allowed change{scope} turned the prediction and was lawful and realistic."
    )
