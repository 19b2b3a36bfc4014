"""Made-up traces for the API's documentation and the page: common paths at their usual pace, no real case."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_low, mode

from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.eventlog.case import Case
from app.eventlog.trace import Event, Trace, Value, as_text
from app.labels.prefixes import open_prefixes, thinned
from app.prediction.predictor import Predictor
from app.units import DAY, HOUR

PATHS = 300
TRIES = 20
MORNING = 9 * HOUR


def showcase(predictor: Predictor, explainer: Explainer, cases: Sequence[Case]) -> tuple[Trace, ...]:
    """A running case at risk, one on track, and a finished one that ended badly."""
    cases, outcome = thinned(cases, 2000), predictor.task.outcome
    paths = Counter(prefix.trace.activities for prefix in open_prefixes(outcome, cases))
    endings = Counter(case.trace.activities for case in cases if case.undesired)
    running = [_usual(predictor, cases, path) for path, _ in paths.most_common(PATHS)]
    answers = predictor.predict(running)
    risky = [trace for trace, answer in zip(running, answers, strict=True) if answer.predicted == "undesired"]
    safest = [
        trace for _, trace in sorted(zip(answers, running, strict=True), key=lambda each: each[0].probability)
    ]
    telling = sorted(risky[:TRIES], key=lambda trace: _appeal(explainer, trace), reverse=True)
    finished = [
        _usual(predictor, cases, path)._replace(finished=True) for path, _ in endings.most_common(2) if path
    ]
    return (*(telling[:1] or safest[-1:]), *safest[:1], *finished[:1])


def _appeal(explainer: Explainer, trace: Trace) -> tuple[bool, bool, int, float]:
    """The best example is at risk, and has several short pieces of advice that put it on track."""
    explanation = explainer.explain(trace, Options(budget=60))
    found, answer = explanation.counterfactuals, explanation.answer
    short = sum(each.decision == "on_track" and each.distance <= 2 for each in found)
    return bool(found), answer.decision == "at_risk", short, answer.probability


def _usual(predictor: Predictor, cases: Sequence[Case], activities: Sequence[str]) -> Trace:
    encoding = predictor.encoding
    middle = cases[len(cases) // 2]
    time = middle.started_at // DAY * DAY + MORNING
    events = []
    for activity in activities:
        gap, duration, resource = encoding.usual_steps[encoding.activity_ids[activity]]
        time += gap
        start = None if duration is None else time - duration
        events.append(Event(activity, time if encoding.timed else None, start, resource))
    limit = {
        name: value
        for name, value in middle.trace.latest_attributes.items()
        if name == encoding.outcome.limit_column
    }
    return Trace(
        tuple(events), attributes=limit | _usual_attributes(predictor, cases[:: 1 + len(cases) // 50])
    )


def _usual_attributes(predictor: Predictor, cases: Sequence[Case]) -> dict[str, Value]:
    encoding = predictor.encoding
    opening = [{**case.trace.attributes, **case.trace.events[0].attributes} for case in cases]
    usual: dict[str, Value] = {}
    for name in encoding.numbers:
        if numbers := [float(own[name]) for own in opening if name in own]:
            usual[name] = float(f"{median_low(numbers):.2g}")
    for name, known in encoding.categories.items():
        if values := [as_text(own[name]) for own in opening if name in own and as_text(own[name]) in known]:
            usual[name] = mode(values)
    return usual
