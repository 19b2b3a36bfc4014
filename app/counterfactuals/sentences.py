"""A counterfactual in words that a case worker can read."""

from collections.abc import Sequence

from app.counterfactuals.edits import Edit, Insert
from app.counterfactuals.factual import Factual
from app.counterfactuals.phrases import at_most, listed
from app.declare.rule import quoted
from app.formatting import percent

MOST_CLAUSES = 5
GIVE_AWAYS = "Each change involves a step that gives the outcome away, so it may be a sign and not a cause."


def summary(factual: Factual, edits: Sequence[Edit], risk: float, *, may_order: bool) -> str:
    """Such as: Do “Send reminder” next: the predicted risk falls from 82% to 9%.

    A log cannot tell what staff choose from what merely happens to them. So unless the user has listed
    the controllable steps, the sentence only describes.
    """
    trace, before, after = factual.trace, percent(factual.answer.probability), percent(risk)
    if factual.running and all(edit == Insert(len(trace.events), edit.activity) for edit in edits):
        steps = ", then ".join(quoted(edit.activity) for edit in edits)
        if may_order:
            return f"Do {steps} next: the predicted risk falls from {before} to {after}."
        return (
            f"Cases that go on to {steps} end well more often: the predicted risk is {after}, not {before}."
        )
    changes = listed(
        at_most([run[0].clause(trace, run) for run in _runs(edits)], MOST_CLAUSES, "more changes")
    )
    if factual.in_hindsight:
        return f"With {changes}, the predicted risk before the ending would have been {after}, not {before}."
    return f"With {changes}, the predicted risk would fall from {before} to {after}."


def _runs(edits: Sequence[Edit]) -> list[list[Edit]]:
    """The edits, in the groups that are said together."""
    runs: list[list[Edit]] = []
    for edit in edits:
        if not (runs and edit.continues(runs[-1][-1])):
            runs.append([])
        runs[-1].append(edit)
    return runs
