"""What raised or lowered a case's risk: the Shapley value of each way in which it differs from the usual."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from app.arrays import Floats
from app.bundle.parts import Parts
from app.eventlog.trace import Trace, Value
from app.prediction.answer import Answer
from app.prediction.decision import DECIMALS
from app.prediction.predictor import Predictor
from app.uncertainty.shapley import shapley_values
from app.why.differences import Difference, extra_steps, resources, times, unusual_attributes
from app.why.usual_case import UsualCase

USUAL_EVENTS, MOST_EVENTS = 500, 20_000
"""How many events the network reads for one answer: enough for a short trace, and at most for a long one."""


class Factor(NamedTuple):
    feature: str
    value: Value
    contribution: float
    sentence: str


class Why(NamedTuple):
    base: float
    """The risk of a usual case at this stage. The contributions add up to the rest of this case's risk."""
    factors: list[Factor]


def has_causes(answer: Answer) -> bool:
    """Not where the outcome is settled, or the model could not read the trace."""
    return answer.reason in (None, "ambiguous")


def why(parts: Parts, trace: Trace) -> Why:
    predictor, usual, length = parts.part(Predictor), parts.part(UsualCase), len(trace.events)
    differences = [
        *unusual_attributes(trace, usual, predictor.encoding),
        *extra_steps(trace, usual, predictor.encoding, most=max(MOST_EVENTS // length // 2, 1)),
        *resources(trace, predictor.encoding),
        *times(trace, predictor.encoding),
    ]
    if not differences:
        return Why(predictor.probabilities([trace]).item(), [])
    asked = trace._replace(as_of=trace.as_of or trace.events[-1].timestamp)
    risks, present = partial(_risks, predictor, asked, differences), np.ones(len(differences))
    values = shapley_values(risks, present, np.zeros((1, len(present))), USUAL_EVENTS // length)
    factors = list(
        map(_factor, differences, values.contributions[:, 0].round(DECIMALS).tolist(), strict=True)
    )
    base = round(values.value.item() - sum(factor.contribution for factor in factors), DECIMALS)
    return Why(base, sorted(factors, key=lambda factor: -abs(factor.contribution)))


def _risks(predictor: Predictor, trace: Trace, differences: Sequence[Difference], present: Floats) -> Floats:
    """For each row, the risk with only those differences. The rows form chains, so each takes one undoing."""
    undone = [frozenset(at for at, kept in enumerate(row) if not kept) for row in present.tolist()]
    traces = {frozenset[int](): trace}
    for each in sorted(set(undone) - traces.keys(), key=len):
        last = next(at for at in each if each - {at} in traces)
        traces[each] = differences[last].undo(traces[each - {last}])
    risks = dict(zip(traces, predictor.probabilities(list(traces.values())).tolist(), strict=True))
    return np.array([risks[each] for each in undone])


def _factor(difference: Difference, contribution: float) -> Factor:
    points = round(100 * abs(contribution))
    change = f"{'raises' if contribution > 0 else 'lowers'} the risk by {points} point{'s' * (points > 1)}"
    sentence = f"{difference.fact}, which {change if points else 'hardly changes the risk'}."
    return Factor(difference.feature, difference.value, contribution, sentence)
