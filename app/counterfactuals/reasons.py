"""Why there is no counterfactual."""

import numpy as np

from app.counterfactuals.budget import Budget
from app.counterfactuals.space import SearchSpace
from app.predictor.answer import Answer, Notice


def not_needed(submitted: Answer, finished: bool) -> Notice | None:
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


def ruled_out(space: SearchSpace) -> Notice | None:
    """What the limits on editing settle."""
    if not space.variant:
        return Notice("no_events", "Nothing happened before the outcome, so there is nothing to change.")
    if space.frozen == len(space.variant) and (space.finished or space.horizon == 0):
        events = "event before the outcome" if len(space.variant) < space.answer.events_used else "event"
        return Notice("frozen", f"Every {events} is frozen, and no step may be added.")
    if (
        space.answer.reason == "outcome_observed"
        and space.flips(space.risk([space.variant]))[0]
        and not space.broken([space.variant]).any()
    ):
        return Notice("not_foreseen", "Up to the outcome, the model expected this case to end well.")
    if not space.controllable.any():
        return Notice("nothing_controllable", "No activity may be added, removed or moved.")
    return None


def not_found(space: SearchSpace, budget: Budget) -> Notice:
    if budget.cut_short:
        return Notice(
            "budget", "The time ran out before a counterfactual was found; allow a larger budget_ms."
        )
    for index in np.flatnonzero(space.broken([space.variant])[0]):
        if not space.controllable[space.named_by(np.arange(len(space.rules)) == index)].any():
            rule = space.rules[index]
            return Notice("rules", f"The trace breaks {rule.text}, whose activities are not controllable.")
    if space.answer.predicted == "desired":
        return Notice(
            "already_desired", "The trace is predicted desired, and no allowed change made that surer."
        )
    scope = "" if space.finished else f" within the horizon of {space.horizon} added steps"
    return Notice(
        "not_found", f"No allowed change{scope} turned the prediction and was lawful and realistic."
    )
