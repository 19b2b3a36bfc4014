"""Why there is no counterfactual."""

from itertools import compress

from app.counterfactuals.budget import Budget
from app.counterfactuals.space import SearchSpace
from app.declare.rule import quoted
from app.prediction.answer import Answer, Notice


def not_needed(submitted: Answer, finished: bool) -> Notice | None:
    """What the prediction alone settles."""
    if submitted.decision == "on_track":
        return Notice("on_track", "The case is on track, so nothing needs to change.")
    if submitted.reason == "outcome_observed" and not finished:
        return Notice(
            "outcome_observed",
            "The undesired outcome has already happened; no next step undoes it. "
            "Once the case has ended, send `finished: true` to learn what would have lowered the risk.",
        )
    if submitted.reason == "unknown_activities":
        return Notice("unknown_activities", "The model does not know most of this trace's activities.")
    return None


def ruled_out(space: SearchSpace) -> Notice | None:
    """What the limits on editing settle."""
    factual, all_frozen = space.factual, space.frozen == len(space.variant)
    if not space.variant:
        return Notice("no_events", "Nothing happened before the ending, so there is nothing to change.")
    if all_frozen and (space.horizon == 0 or not factual.running):
        events = "event before the ending" if factual.in_hindsight else "event"
        return Notice("frozen", f"Every {events} is frozen, and no step may be added.")
    if factual.in_hindsight and factual.answer.predicted == "desired":
        return Notice("not_foreseen", "Up to its ending, the model expected this case to end well.")
    if not space.controllable.any():
        return Notice("nothing_controllable", "No activity may be added, removed or moved.")
    if all_frozen and not space.possible_next():
        last = quoted(factual.trace.events[-1].activity)
        return Notice("not_now", f"No training case takes a controllable step directly after {last}.")
    return None


def not_found(space: SearchSpace, budget: Budget) -> Notice:
    if budget.cut_short:
        return Notice(
            "budget", "The time ran out before a counterfactual was found; allow a larger budget_ms."
        )
    for rule in compress(space.constraints.rules, space.constraints.broken([space.variant])[0]):
        if {*compress(space.activities, space.controllable)}.isdisjoint(rule.activities):
            return Notice("rules", f"The trace breaks {rule.text}, whose activities are not controllable.")
    if space.answer.predicted == "desired":
        return Notice(
            "already_desired", "The trace is predicted desired, and no allowed change made that surer."
        )
    scope = f" within the horizon of {space.horizon} added steps" if space.as_advice else ""
    return Notice(
        "not_found", f"No allowed change{scope} turned the prediction and was realistic and within the rules."
    )
