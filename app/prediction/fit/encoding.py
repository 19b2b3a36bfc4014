"""Learning an encoding from the training cases."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np

from app.eventlog.case import Case
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.task import Task
from app.eventlog.trace import Trace, Value, as_text
from app.labels.labelling import due_within
from app.networks.encoding import FEWEST_CASES, Encoding, Scale, UsualStep
from app.units import YEAR

SEASONAL_FROM = 3 * YEAR
NEARLY_ALL = 0.95
MOST_VALUES = 200


def fit_encoding(task: Task, cases: Sequence[Case]) -> Encoding:
    traces = [case.trace for case in cases]
    activities = sorted(
        {event.activity for trace in traces for event in trace.events} | {*task.outcome.endings}
    )
    resources = _frequent({event.resource for event in trace.events if event.resource} for trace in traces)
    gaps, durations, elapsed = _times(traces)
    categories, numbers = _attributes(task, traces)
    time_left = _time_left(task.outcome, traces)
    return Encoding(
        activities=tuple(activities),
        usual_steps=_usual_steps(activities, traces, gaps, durations, set(resources)),
        resources=resources,
        categories=categories,
        numbers=numbers,
        usual_attributes=_usual_attributes(task, traces),
        timed=traces[0].timed,
        seasonal=bool(np.ptp([case.started_at for case in cases]) > SEASONAL_FROM),
        gap=Scale.fit([gap for own in gaps.values() for gap in own]),
        duration=Scale.fit([time for own in durations.values() for time in own]) if durations else None,
        elapsed=Scale.fit(elapsed),
        horizon=max(float(np.nanquantile([case.duration for case in cases], 0.98)), 1.0),
        deadline=due_within(task.outcome, cases),
        time_left=Scale.fit(time_left) if time_left else None,
        outcome=task.outcome,
    )


def _time_left(outcome: Outcome, traces: Sequence[Trace]) -> list[float]:
    """From the whole of each case's limit down to none."""
    ends = outcome.judgements(traces)
    limits = [judgement.limit for judgement in ends if judgement.limit is not None]
    return [*(np.maximum(limits, 0) * np.random.default_rng(0).random(len(limits))).tolist(), *limits[::10]]


Seconds = dict[str, list[float]]


def _times(traces: Sequence[Trace]) -> tuple[Seconds, Seconds, list[float]]:
    gaps: Seconds = defaultdict(list)
    durations: Seconds = defaultdict(list)
    elapsed = []
    for trace in traces:
        first = previous = trace.events[0].timestamp or 0.0
        for activity, timestamp, start, _, _ in trace.events:
            if timestamp is not None:
                gaps[activity].append(timestamp - previous)
                elapsed.append(timestamp - first)
                previous = timestamp
                if start is not None:
                    durations[activity].append(timestamp - start)
    return gaps, durations, elapsed


def _usual_steps(
    activities: Sequence[str], traces: Sequence[Trace], gaps: Seconds, durations: Seconds, resources: set[str]
) -> tuple[UsualStep, ...]:
    pairs = Counter((event.activity, event.resource) for trace in traces for event in trace.events)
    usual = {activity: resource for (activity, resource), _ in reversed(pairs.most_common())}
    return tuple(
        UsualStep(
            gap=round(median(gaps.get(activity, [0]))),
            duration=round(median(durations[activity])) if activity in durations else None,
            resource=usual[activity] if usual.get(activity) in resources else None,
        )
        for activity in activities
    )


def _attributes(task: Task, traces: Sequence[Trace]) -> tuple[dict[str, tuple[str, ...]], dict[str, Scale]]:
    categories, numbers = {}, {}
    for name in task.features.attributes:
        by_case = [_values(name, trace) for trace in traces]
        values = [value for own in by_case for value in own]
        if values and not any(isinstance(value, str | bool) for value in values):
            numbers[name] = Scale.fit([float(value) for value in values])
        else:
            categories[name] = _frequent(set(map(as_text, own)) for own in by_case)
    return categories, numbers


def _usual_attributes(task: Task, traces: Sequence[Trace]) -> tuple[str, ...]:
    held = Counter(name for trace in traces for name in {*trace.attributes, *trace.events[0].attributes})
    return tuple(name for name in task.features.attributes if held[name] >= NEARLY_ALL * len(traces))


def _values(name: str, trace: Trace) -> set[Value]:
    holders = (trace.attributes, *(event.attributes for event in trace.events))
    return {attributes[name] for attributes in holders if name in attributes}


def _frequent(values_by_case: Iterable[set[str]]) -> tuple[str, ...]:
    counts = Counter(value for values in values_by_case for value in values)
    ranked = sorted(counts, key=lambda value: (-counts[value], value))[:MOST_VALUES]
    return tuple(sorted(value for value in ranked if counts[value] >= FEWEST_CASES))
