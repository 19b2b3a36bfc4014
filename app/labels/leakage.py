"""Features that were filled in with hindsight. A model that reads one looks perfect and is useless."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from app.errors import CannotTrain
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace, Value

TOO_GOOD = 0.98  # balanced accuracy from one column alone
FEWEST_OF_A_CLASS = 5
FEWEST_ROUTES = 4
MOST_CASES = 0.8


def refuse_leaks(task: Task, cases: Sequence[Case]) -> None:
    features = dict.fromkeys(task.features.attributes + task.features.known_at_start)
    checked = (name for name in features if name not in task.features.allow_leaks)
    leaks = {name: reason for name in checked if (reason := find_leak(task, cases, name))}
    if leaks:
        reasons = "; ".join(f"{name!r} {reason}" for name, reason in leaks.items())
        raise CannotTrain(
            f"A feature gives the outcome away: {reasons}. It was probably filled in afterwards, so remove "
            "it from [features]. If it really is known that early, list it under `allow_leaks` in [features]."
        )


def find_leak(task: Task, cases: Sequence[Case], name: str) -> str | None:
    """Why this attribute cannot have been known while the cases ran, or None."""
    undesired = [case.undesired for case in cases]
    opening = [_first_value(case.trace.prefix(1), name) for case in cases]
    if _decides(opening, undesired):
        return "tells the outcome from a case's first event"
    if _names_the_route(opening, cases):
        return "tells from a case's first event which steps will follow"
    if _names_the_ending(opening, cases):
        return "tells from a case's first event which step will be its last"
    # That a value turns up later says no more than the step that brings it, so only the values count here.
    running = (task.outcome.before(case.trace.prefix(len(case.trace.events) - 1)) for case in cases)
    later = [(_first_value(trace, name), label) for trace, label in zip(running, undesired, strict=True)]
    known = [(value, label) for value, label in later if value is not None]
    values, labels = [value for value, _ in known], [label for _, label in known]
    if len(known) >= MOST_CASES * len(cases) and _decides(values, labels):
        return "tells the outcome as soon as it appears"
    return None


def _first_value(trace: Trace, name: str) -> Value | None:
    holders = (trace.attributes, *(event.attributes for event in trace.events))
    return next((attributes[name] for attributes in holders if name in attributes), None)


def _decides(values: Sequence[Value | None], undesired: Sequence[bool]) -> bool:
    if min(sum(undesired), len(undesired) - sum(undesired)) < FEWEST_OF_A_CLASS:
        return False
    return max(_accuracy_as_category(values, undesired), _accuracy_as_number(values, undesired)) >= TOO_GOOD


def _accuracy_as_category(values: Sequence[Value | None], undesired: Sequence[bool]) -> float:
    """Balanced accuracy of judging each case by the others with its value. Lone values form one group."""
    seen, classes = Counter(values), Counter(undesired)
    groups: list[Hashable] = [value if seen[value] > 1 else () for value in values]
    counts = Counter(zip(groups, undesired, strict=True))
    return sum(
        count / classes[label] / 2
        for (group, label), count in counts.items()
        if (count - 1) / classes[label] > counts[group, not label] / classes[not label]
    )


def _accuracy_as_number(values: Sequence[Value | None], undesired: Sequence[bool]) -> float:
    """Balanced accuracy of the best single threshold."""
    if any(isinstance(value, str) for value in values):
        return 0.0
    numbers = np.array([-np.inf if value is None else value for value in values], dtype=float)
    labels = np.array(undesired)
    classes = np.sort(numbers[labels]), np.sort(numbers[~labels])
    below = [np.searchsorted(members, np.unique(numbers), side="right") / len(members) for members in classes]
    return float(0.5 + np.abs(below[0] - below[1]).max() / 2)


def _names_the_ending(values: Sequence[Value | None], cases: Sequence[Case]) -> bool:
    """A final status is hindsight even where it does not settle this task's outcome."""
    endings = [
        str(value)
        for value, case in zip(values, cases, strict=True)
        if len(case.trace.events) > 1 and str(value).casefold() == case.trace.events[-1].activity.casefold()
    ]
    return len(set(endings)) > 1 and len(endings) >= MOST_CASES * len(cases)


def _names_the_route(values: Sequence[Value | None], cases: Sequence[Case]) -> bool:
    """Whether cases with one value always go the same way, as with a variant's number."""
    groups: defaultdict[Value | None, list[tuple[str, ...]]] = defaultdict(list)
    for value, case in zip(values, cases, strict=True):
        if value is not None and case.trace.finished:
            groups[value].append(case.trace.activities)
    shared = [routes for routes in groups.values() if len(routes) > 1]
    repeats = sum(len(routes) - 1 for routes in shared)
    agreeing = sum(Counter(routes).most_common(1)[0][1] - 1 for routes in shared)
    varied = len({routes[0] for routes in shared}) >= FEWEST_ROUTES
    usual = Counter(case.trace.activities for case in cases).most_common(1)[0][1] / len(cases) if cases else 1
    return varied and repeats >= 20 and agreeing >= TOO_GOOD * repeats and usual < 0.9
