"""From a method's variants to counterfactuals, each checked again on the very trace that is returned."""

from collections.abc import Iterator, Sequence

from app.counterfactuals.alignment import Change, Ids
from app.counterfactuals.deadline import Deadline
from app.counterfactuals.explanation import Counterfactual, Edit
from app.counterfactuals.problem import Problem
from app.counterfactuals.sentences import summary
from app.declare.rulebook import RuleBook

_EVENTS_AT_ONCE = 2_000


def counterfactuals(
    problem: Problem, variants: Sequence[Ids], rules: RuleBook, deadline: Deadline
) -> tuple[Counterfactual, ...]:
    """Those on track come first, then the closest; ties keep the method's order."""
    found: list[Counterfactual] = []
    size = max(1, _EVENTS_AT_ONCE // (len(problem.ids) + 1))
    for begin in range(0, len(variants), size):
        if found and deadline.passed():
            break
        found += _checked(problem, variants[begin : begin + size], rules)
    return tuple(sorted(found, key=lambda each: (each.decision != "on_track", each.distance)))


def _checked(problem: Problem, variants: Sequence[Ids], rules: RuleBook) -> Iterator[Counterfactual]:
    traces = [problem.variations.trace(problem.candidate(ids)) for ids in variants]
    answers = problem.predictor.predict(traces, problem.coverage)
    before = None if problem.answer.reason == "outcome_observed" else problem.answer.probability
    for ids, trace, answer, density in zip(variants, traces, answers, problem.density(variants), strict=True):
        read_whole = problem.predictor.task.log.until_end(trace) == trace
        if read_whole and answer.predicted == "desired" and answer.probability < problem.answer.probability:
            edits = tuple(_edit(problem, change) for change in problem.changes(ids) or [])
            yield Counterfactual(
                events=trace.events,
                probability=answer.probability,
                decision=answer.decision,
                distance=problem.distance(ids),
                edits=edits,
                summary=summary(problem.trace, edits, before, answer.probability),
                density_percentile=density,
                conformance=rules.check(trace.activities, trace.finished),
            )


def _edit(problem: Problem, change: Change) -> Edit:
    activity = problem.activities[change.activity]
    if change.source is not None:
        return Edit("move", change.source, activity, to=change.at)
    was = problem.trace.events[change.at].activity if change.op == "replace" else None
    return Edit(change.op, change.at, activity, was)
