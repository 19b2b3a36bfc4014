"""From a method's variants to counterfactuals, each checked again on the very trace that is returned."""

from collections.abc import Iterator, Sequence

from app.counterfactuals.budget import Budget
from app.counterfactuals.explanation import Counterfactual
from app.counterfactuals.sentences import summary
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
from app.declare.rulebook import RuleBook

_EVENTS_AT_ONCE = 2_000


def counterfactuals(
    space: SearchSpace, variants: Sequence[Variant], rules: RuleBook, budget: Budget
) -> tuple[Counterfactual, ...]:
    """Those on track come first, then the closest; ties keep the method's order."""
    found: list[Counterfactual] = []
    size = max(1, _EVENTS_AT_ONCE // (len(space.variant) + 1))
    for begin in range(0, len(variants), size):
        if found and budget.spent():
            break
        found += _checked(space, variants[begin : begin + size], rules)
    return tuple(sorted(found, key=lambda each: (each.decision != "on_track", each.distance)))


def _checked(space: SearchSpace, variants: Sequence[Variant], rules: RuleBook) -> Iterator[Counterfactual]:
    traces = [space.variations.trace(space.candidate(variant)) for variant in variants]
    answers = space.predictor.predict(traces, space.coverage)
    before = None if space.answer.reason == "outcome_observed" else space.answer.probability
    for variant, trace, answer, density in zip(
        variants, traces, answers, space.density(variants), strict=True
    ):
        read_whole = space.predictor.task.log.until_end(trace) == trace
        if read_whole and answer.predicted == "desired" and answer.probability < space.answer.probability:
            edits = tuple(space.edits(variant) or ())
            yield Counterfactual(
                events=trace.events,
                probability=answer.probability,
                decision=answer.decision,
                distance=space.distance(variant),
                edits=edits,
                summary=summary(space.trace, edits, before, answer.probability),
                density_percentile=density,
                conformance=rules.check(trace.activities, trace.finished),
            )
