"""Compute every partial dependence while the cases are at hand, so that the bundle need keep none."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from app.arrays import Files
from app.bundle.fitter import Fitted, Fitter, TrainingData
from app.bundle.parts import Parts
from app.curves.case_features import case_features
from app.curves.model import CURVES, CURVES_JSON, answer_point, step_points
from app.curves.points import Curve, Target, category_grid, number_grid, pdp
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace, Value
from app.prediction.calibration import DEFAULT_COVERAGE
from app.prediction.predictor import Predictor
from app.processing_time.fit.steps import TimedSteps
from app.processing_time.model import ProcessingTime
from app.progress import Progress

SAMPLED_CASES = 1000
LONGEST_PREFIX = 40
PREDICTIONS = 6000  # Shared among the features, within the bounds below.
FEWEST_SUBJECTS, MOST_SUBJECTS = 30, 100


class CurvesFitter(Fitter):
    def fit(self, data: TrainingData, parts: Parts, progress: Progress) -> Fitted:
        return Fitted(fit_curves(data.task, data.cases, parts.part(Predictor), parts.find(ProcessingTime)))


def fit_curves(
    task: Task, cases: Sequence[Case], predictor: Predictor, processing_time: ProcessingTime | None
) -> Files:
    random = np.random.default_rng(0)
    sample = [cases[at] for at in random.permutation(len(cases))[:SAMPLED_CASES].tolist()]
    curves = list(_case_curves(predictor, list(_running(task, sample, random))))
    if processing_time:
        steps = TimedSteps.of(processing_time.reader, [case.trace for case in sample])
        curves.extend(_step_curves(processing_time, steps))
    curves.sort(key=lambda curve: -np.ptp([point.prediction for point in curve.points]))
    return {CURVES: CURVES_JSON.dump_json(curves)}


def _running(task: Task, cases: Sequence[Case], random: np.random.Generator) -> Iterator[tuple[Trace, Trace]]:
    """Each case at a random point where its outcome was still open: after an event, and before the next."""
    for case in cases:
        events = case.trace.events
        longest = min(max(len(events) - 1, 1), LONGEST_PREFIX)
        if lengths := task.outcome.open_lengths(case.trace.prefix(longest)):
            prefix = case.trace.prefix(length := lengths[random.integers(len(lengths))])
            yield prefix, prefix._replace(as_of=events[min(length, len(events) - 1)].timestamp)


def _case_curves(predictor: Predictor, running: Sequence[tuple[Trace, Trace]]) -> Iterator[Curve]:
    features = case_features(predictor.encoding)
    grids = {name: _grid([f.read(waited) for _, waited in running]) for name, f in features.items()}
    count = np.clip(PREDICTIONS // max(sum(map(len, grids.values())), 1), FEWEST_SUBJECTS, MOST_SUBJECTS)
    subjects = [prefix for prefix, _ in running[:count]]
    targets: tuple[Target, ...] = ("outcome", "remaining_time") if predictor.encoding.timed else ("outcome",)
    for name, grid in grids.items():
        # One pass of the network serves both targets.
        answers = predictor.predict([features[name].set(trace, v) for trace in subjects for v in grid])
        for target in targets if grid else ():
            points = list(map(partial(answer_point, target), grid * len(subjects), answers, strict=True))
            yield Curve(name, target, DEFAULT_COVERAGE, pdp(points))


def _step_curves(model: ProcessingTime, steps: TimedSteps) -> Iterator[Curve]:
    sample = steps.sample(SAMPLED_CASES).facts
    for at, column in enumerate(model.columns):
        values = [column.read(value) for facts in sample if (value := facts[at]) is not None]
        if grid := _grid([value for value in values if column.codes is None or value in column.codes]):
            points = step_points(model, sample[:MOST_SUBJECTS], at, DEFAULT_COVERAGE, grid)
            yield Curve(column.name, "processing_time", DEFAULT_COVERAGE, pdp(points))


def _grid(values: Sequence[Value | None]) -> tuple[Value, ...]:
    present = [value for value in values if value is not None]
    numbers = [value for value in present if not isinstance(value, str)]
    return number_grid(numbers) if numbers else category_grid(present)
