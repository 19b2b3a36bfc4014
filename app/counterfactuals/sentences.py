"""A counterfactual in words that a case worker can read."""

from collections.abc import Sequence

from app.counterfactuals.edits import Edit, Insert
from app.counterfactuals.phrases import at_most, listed, percent
from app.declare.rule import quoted
from app.eventlog.trace import Trace

MOST_CLAUSES = 5


def summary(trace: Trace, edits: Sequence[Edit], before: float | None, after: float) -> str:
    """Such as: Do “Send reminder” next: the predicted risk falls from 82% to 9%.

    `before` is None where the outcome has happened, and the trace is what led up to it.
    """
    changes = listed(
        at_most([run[0].clause(trace, run) for run in _runs(edits)], MOST_CLAUSES, "more changes")
    )
    if before is None:
        return f"With {changes}, the predicted risk of ending badly would have been {percent(after)}."
    risks = f"{percent(before)} to {percent(after)}"
    if not trace.finished and all(edit == Insert(len(trace.events), edit.activity) for edit in edits):
        steps = ", then ".join(quoted(edit.activity) for edit in edits)
        return f"Do {steps} next: the predicted risk falls from {risks}."
    return f"With {changes}, the predicted risk would fall from {risks}."


def _runs(edits: Sequence[Edit]) -> list[list[Edit]]:
    """The edits, in the groups that are said together."""
    runs: list[list[Edit]] = []
    for edit in edits:
        if not (runs and edit.continues(runs[-1][-1])):
            runs.append([])
        runs[-1].append(edit)
    return runs
