"""From a method's variants to counterfactuals, each checked again on the very trace that is returned."""

from collections.abc import Iterable, Iterator, Sequence

from app.counterfactuals.budget import Budget
from app.counterfactuals.explanation import Counterfactual
from app.counterfactuals.sentences import GIVE_AWAYS, summary
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
from app.declare.rulebook import RuleBook

_EVENTS_AT_ONCE = 2_000


def counterfactuals(
    space: SearchSpace, variants: Sequence[Variant], rules: RuleBook, budget: Budget
) -> list[Counterfactual]:
    found: list[Counterfactual] = []
    size = max(1, _EVENTS_AT_ONCE // (len(space.variant) + 1))
    for begin in range(0, len(variants), size):
        if found and budget.spent():
            break
        found += _checked(space, variants[begin : begin + size], rules)
    return found


def in_order(found: Iterable[Counterfactual]) -> list[Counterfactual]:
    """Those on track come first, then the closest; ties keep the method's order.

    Give-aways are no advice for a case that has yet to end, so there such results come last.
    """
    return sorted(
        found,
        key=lambda each: (
            each.only_give_aways and not each.finished,
            each.decision != "on_track",
            each.distance,
        ),
    )


def _checked(space: SearchSpace, variants: Sequence[Variant], rules: RuleBook) -> Iterator[Counterfactual]:
    traces = [space.trace_of(variant) for variant in variants]
    answers = space.predictor.predict(traces, space.coverage)
    for variant, trace, answer, density in zip(
        variants, traces, answers, space.density(variants), strict=True
    ):
        read_whole = space.predictor.task.log.until_end(trace) == trace
        if read_whole and answer.predicted == "desired" and answer.probability < space.answer.probability:
            edits = tuple(space.edits(variant) or ())
            only_give_aways = all(map(space.touches_give_away, edits))
            sentence = summary(space.factual, edits, answer.probability, may_order=space.listed)
            yield Counterfactual(
                events=trace.events,
                finished=trace.finished,
                probability=answer.probability,
                decision=answer.decision,
                distance=space.distance(variant),
                edits=edits,
                only_give_aways=only_give_aways,
                summary=f"{sentence} {GIVE_AWAYS}" if only_give_aways else sentence,
                density_percentile=density,
                conformance=rules.report(trace),
            )
