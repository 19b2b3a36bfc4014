"""What the log says of each action. Every case is judged by the networks that left it out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from app.arrays import Bools, Floats, Ints
from app.declare.rule import quoted
from app.eventlog.task import Task
from app.formatting import share
from app.recommendations.fit.decisions import Decisions
from app.recommendations.menu import WAIT, Menu
from app.recommendations.practice import Practice
from app.recommendations.sentences import name_of

Z_90 = 1.645
MOST_PLACES, MOST_LINES = 2, 20
Figures = dict[str, Any]


class Evidence(NamedTuple):
    decisions: Decisions
    practice: Practice
    possible: Bools
    risk_surprise: Floats | None
    """Each moment's result, less what its prefix foretold."""
    money_surprise: Floats | None


def next_step_quality(menu: Menu, decisions: Decisions, chances: Floats) -> Figures:
    """Beside the commonest step after the same activity."""
    rows = decisions.step > 0
    truth, last = menu.activity_of_step.argmax(axis=1)[decisions.step[rows]], decisions.last_activity[rows]
    counts = np.zeros((len(menu.activities) + 1, len(menu.activities)))
    np.add.at(counts, (last, truth), 1)
    hits = (chances[rows] @ menu.activity_of_step).argmax(axis=1) == truth
    total = max(len(truth), 1)
    return {
        "next_step": {"accuracy": hits.sum() / total, "baseline_accuracy": counts.max(axis=1).sum() / total}
    }


def action_quality(task: Task, evidence: Evidence) -> Figures:
    menu = evidence.practice.menu
    judged = {option.activity for option in menu.options}
    return {
        "cases": int(evidence.decisions.case.max()) + 1,
        "actions": [_action(evidence, index) for index, option in enumerate(menu.options) if option != WAIT],
        "left_out": [activity for activity in task.actions.activities if activity not in judged],
    }


def _action(evidence: Evidence, index: int) -> Figures:
    decisions, practice, possible = evidence[:3]
    menu = practice.menu
    arm, option = menu.arm_of_step[decisions.step], menu.options[index]
    arose = menu.compared_with[index, arm] & decisions.unsettled
    took = menu.taken_by[index, arm] & arose
    takers = np.isin(decisions.case, decisions.case[took])
    once = [_once_a_case(decisions.case, rows) for rows in (took, arose & ~takers)]
    surprise = (took - practice.propensity[:, index]) * arose * possible[:, index]

    def compared(result: Floats, unforeseen: Floats | None) -> Figures:
        means = [result[rows][~np.isnan(result[rows])] for rows in once]
        raw = float(means[0].mean() - means[1].mean()) if all(map(len, means)) else None
        span = float(np.nanmax(result) - np.nanmin(result))
        return {"raw": raw, **_adjusted(decisions, surprise * ~np.isnan(result), unforeseen, span)}

    alone = took & ~possible[:, index]
    places = Counter(decisions.last_activity[_once_a_case(decisions.case, alone)].tolist())
    event = menu.event(option)
    return {
        "name": name_of(event, False)[1].removesuffix(" now"),
        "activity": event.activity,
        "resource": event.resource,
        "attributes": event.attributes,
        "cases": len(once[0]),
        "risk": compared(decisions.undesired, evidence.risk_surprise),
        "value": None
        if evidence.money_surprise is None
        else compared(decisions.money, evidence.money_surprise),
        "no_overlap": float(alone.sum() / max(took.sum(), 1)),
        "no_overlap_after": [menu.activities[each] for each, _ in places.most_common(MOST_PLACES)],
    }


def _once_a_case(case: Ints, chosen: Bools) -> Ints:
    rows = np.flatnonzero(chosen)
    return rows[np.unique(case[rows], return_index=True)[1]]


def _adjusted(decisions: Decisions, in_choice: Floats, in_result: Floats | None, span: float) -> Figures:
    """The mean effect of taking it against leaving it, where both happen (Robinson, 1988).

    No effect is greater than the `span` of the results.
    """
    if in_result is None or not in_choice.any():
        return {"adjusted": None, "adjusted_low": None, "adjusted_high": None}
    weighted = decisions.weight * in_choice
    effect = float(weighted @ in_result / (weighted @ in_choice))
    by_case = np.bincount(decisions.case, weighted * (in_result - effect * in_choice))
    margin = Z_90 * float(np.linalg.norm(by_case) / (weighted @ in_choice))
    mean, low, high = np.clip([effect, effect - margin, effect + margin], -span, span).tolist()
    return {"adjusted": mean, "adjusted_low": low, "adjusted_high": high}


def describe_actions(figures: Mapping[str, Any]) -> Iterator[str]:
    next_step, actions = figures["next_step"], figures["actions"]
    yield (
        f"The likeliest next step is right at {share(next_step['accuracy'])} of moments; going by the last "
        f"activity alone, at {share(next_step['baseline_accuracy'])}."
    )
    if actions:
        yield "Actions, on held-out cases. Adjusted effects compare like with like, with 90% intervals:"
    for action in sorted(actions, key=lambda each: -each["cases"])[:MOST_LINES]:
        parts = [
            f"{action['cases']:,} of {figures['cases']:,} cases",
            _effect("risk", action["risk"], "+.0%"),
        ]
        if action["value"]:
            parts.append(_effect("value", action["value"], "+,.4g"))
        if action["no_overlap"] >= 0.05:
            places = ", ".join(map(quoted, action["no_overlap_after"]))
            parts.append(f"no overlap {share(action['no_overlap'])} of the time, mostly after {places}")
        yield f"  {action['name']}: {'; '.join(parts)}."
    if len(actions) > MOST_LINES:
        yield f"  The model's card has {len(actions) - MOST_LINES} more."
    for activity in figures["left_out"]:
        yield f"Note: {quoted(activity)} is never recommended: it ends a case, or the log has too few."


def _effect(name: str, effect: Mapping[str, Any], style: str) -> str:
    raw = "-" if effect["raw"] is None else format(effect["raw"], style)
    if effect["adjusted"] is None:
        return f"{name} {raw} raw, and nothing to adjust by"
    mean, low, high = (format(effect[key], style) for key in ("adjusted", "adjusted_low", "adjusted_high"))
    return f"{name} {raw} raw, {mean} adjusted ({low} to {high})"
