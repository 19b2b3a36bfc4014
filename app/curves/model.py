"""ICE curves for a case, and the partial dependence that training computed, for each of the targets."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Self

from pydantic import TypeAdapter

from app.bundle.parts import Part, Parts
from app.curves.case_features import Feature, case_features
from app.curves.points import Curve, Point, Target, ice, refined
from app.errors import Unsupported
from app.eventlog.trace import Event, Trace, Value
from app.prediction.answer import Answer, Label
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.endings import with_known_ending
from app.prediction.predictor import Predictor
from app.processing_time.facts import Facts
from app.processing_time.model import ProcessingTime

CURVES = "curves.json"
CURVES_JSON = TypeAdapter(list[Curve])


class Curves(Part):
    def __init__(self, averages: Sequence[Curve]) -> None:
        self._averages: dict[Target, dict[str, Curve]] = {}
        for curve in averages:
            self._averages.setdefault(curve.target, {})[curve.feature] = curve
        self.features = {target: tuple(curves) for target, curves in self._averages.items()}
        """For each target that the model has, those that move it most come first."""

    @classmethod
    def load(cls, parts: Parts) -> Self:
        return cls(CURVES_JSON.validate_json(parts.files[CURVES]))

    def pdp(self, feature: str, target: Target) -> Curve:
        if target not in self.features:
            raise Unsupported(f"This model has no {target} curves: its log lacks the times that they need.")
        if feature not in self.features[target]:
            known = ", ".join(map(repr, self.features[target]))
            raise Unsupported(f"{feature!r} is not a feature of {target}. Choose from {known}.")
        return self._averages[target][feature]

    def ice(
        self,
        trace: Trace,
        feature: str,
        target: Target,
        parts: Parts,
        step: Event | None = None,
        coverage: float = DEFAULT_COVERAGE,
        reported: Label | None = None,
    ) -> Curve:
        """Over the values of the partial dependence, so that the two can be laid over each other."""
        grid = [point.value for point in self.pdp(feature, target).points]
        if target != "processing_time":
            predictor = parts.part(Predictor)
            varied = case_features(predictor.encoding)[feature]
            current = varied.read(trace)
            predict = partial(_case_points, predictor, trace, varied, target, coverage, reported)
            points = ice(predict, grid, current)
            if varied.continuous:
                points = refined(predict, points)
        elif step is None:
            raise Unsupported("A processing_time curve needs `next`, the step to time.")
        else:
            model = parts.part(ProcessingTime)
            facts, at = model.reader.facts_before(trace, step), model.reader.names.index(feature)
            current = None if (value := facts[at]) is None else model.columns[at].read(value)
            points = ice(partial(step_points, model, [facts], at, coverage), grid, current)
        return Curve(feature, target, coverage, points, current)


def _case_points(
    predictor: Predictor,
    trace: Trace,
    feature: Feature,
    target: Target,
    coverage: float,
    reported: Label | None,
    grid: Sequence[Value],
) -> list[Point]:
    traces = [feature.set(trace, value) for value in grid]
    return [
        answer_point(target, value, with_known_ending(answer, varied, predictor.task, reported))
        for value, varied, answer in zip(grid, traces, predictor.predict(traces, coverage), strict=True)
    ]


def answer_point(target: Target, value: Value, answer: Answer) -> Point:
    if target == "outcome":
        credible = (answer.probability_low, answer.probability_high)
        return Point(value, answer.probability, answer.profile, credible, answer.prediction_set)
    if (time := answer.remaining) is None:
        raise Unsupported("The model gives no remaining time for this trace.")
    return Point(value, time.point, time.profile, time.credible, conformal=time.conformal)


def step_points(
    model: ProcessingTime, steps: Sequence[Facts], at: int, coverage: float, grid: Sequence[Value]
) -> list[Point]:
    asked = list(product(steps, grid))
    estimates = model.estimates([(*facts[:at], value, *facts[at + 1 :]) for facts, value in asked], coverage)
    return [
        Point(value, found.point, found.profile, quantiles=found.quantiles, conformal=found.conformal)
        for (_, value), found in zip(asked, estimates, strict=True)
    ]
