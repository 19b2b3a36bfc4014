"""Edits in words that a case worker can read."""

from collections.abc import Sequence
from itertools import groupby

from app.counterfactuals.explanation import Edit
from app.declare.rule import quoted
from app.eventlog.trace import Trace

_MOST_CLAUSES = 5
_MOST_STEPS = 8


def summary(trace: Trace, edits: Sequence[Edit], before: float | None, after: float) -> str:
    """Such as: Do “Send reminder” next: the predicted risk falls from 82% to 9%.

    `before` is None where the outcome has happened, and the trace is what led up to it.
    """
    clauses = [_clause(trace, list(run)) for run in _runs(edits)]
    if len(clauses) > _MOST_CLAUSES:
        clauses[_MOST_CLAUSES - 1 :] = [f"{len(clauses) - _MOST_CLAUSES + 1} more changes"]
    if before is None:
        return (
            f"With {_listed(clauses)}, the predicted risk of ending badly would have been {_percent(after)}."
        )
    risks = f"{_percent(before)} to {_percent(after)}"
    if not trace.finished and all(
        edit.op == "insert" and edit.position == len(trace.events) for edit in edits
    ):
        steps = ", then ".join(quoted(edit.activity) for edit in edits)
        return f"Do {steps} next: the predicted risk falls from {risks}."
    return f"With {_listed(clauses)}, the predicted risk would fall from {risks}."


def _runs(edits: Sequence[Edit]) -> list[list[Edit]]:
    """Insertions at one place, and deletions in a row, are said together."""

    def key(numbered: tuple[int, Edit]) -> tuple[str, int]:
        index, edit = numbered
        return edit.op, {"insert": edit.position, "delete": edit.position - index}.get(edit.op, index)

    return [[edit for _, edit in run] for _, run in groupby(enumerate(edits), key)]


def _clause(trace: Trace, run: Sequence[Edit]) -> str:
    edit = run[0]
    if edit.op == "insert":
        return f"{_steps(run, ' then ')} added {_place(trace, edit.position)}"
    if edit.op == "delete" and len(run) > 1:
        return f"steps {edit.position + 1} to {run[-1].position + 1} ({_steps(run, ', ')}) left out"
    if edit.op == "delete":
        return f"{_event(trace, edit.position)} left out"
    if edit.op == "replace":
        return f"{quoted(edit.activity)} in place of {_event(trace, edit.position)}"
    return f"{_event(trace, edit.position)} moved {_place(trace, edit.to or 0, 'to')}"


def _place(trace: Trace, position: int, preposition: str = "at") -> str:
    if position in (0, len(trace.events)):
        return f"{preposition} the {'end' if position else 'start'}"
    return f"after {_event(trace, position - 1)}"


def _event(trace: Trace, position: int) -> str:
    activity = trace.events[position].activity
    repeated = trace.activities.count(activity) > 1
    return f"{quoted(activity)} (step {position + 1})" if repeated else quoted(activity)


def _steps(edits: Sequence[Edit], separator: str) -> str:
    names = [quoted(edit.activity) for edit in edits]
    if len(names) > _MOST_STEPS:
        names[_MOST_STEPS - 1 :] = [f"{len(names) - _MOST_STEPS + 1} more"]
    return separator.join(names)


def _listed(clauses: Sequence[str]) -> str:
    return f"{', '.join(clauses[:-1])} and {clauses[-1]}" if len(clauses) > 1 else clauses[0]


def _percent(probability: float) -> str:
    return "under 1%" if probability < 0.005 else f"{probability:.0%}"
