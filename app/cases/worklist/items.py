"""A stored case, scored as of now: its item, and what places it in the worklist."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from app.cases.stored.case import StoredCase
from app.errors import CounterflowError, InvalidTrace
from app.eventlog.as_json import iso_time
from app.eventlog.trace import Trace, Value
from app.prediction.answer import Answer, Notice
from app.prediction.flat import FlatAnswer, flat_answer
from app.prediction.questions import as_modelled
from app.prediction.queue import Question, answer_all
from app.prediction.replies import Reply, is_lost, lost_at
from app.recommendations.given import Given
from app.recommendations.recommender import advise_regardless, shown
from app.recommendations.results import Advice, Option
from app.service.models import Model

NO_STEPS = InvalidTrace("None of the case's events is a step of the process")


class Item(Reply):
    as_of: str
    last_activity: str
    last_event_at: str | None
    resource: str | None
    attributes: dict[str, Value]
    lost: bool
    recommendation: Option | None
    none_because: Notice | None


class Scored(NamedTuple):
    item: Item
    lost_at: float | None
    gain: float
    """It counts for the control group too, whose cases keep their place."""
    given: Given | None


def score(model: Model, cases: Sequence[StoredCase], now: float) -> list[Scored]:
    """Nothing is recorded or counted."""
    bundle = model.bundle
    wholes = [case.as_of(now, bundle.task) for case in cases]
    questions = [
        Question(model, as_modelled(whole, bundle), reported=case.reported_outcome)
        for case, whole in zip(cases, wholes, strict=True)
    ]
    found = iter(answer_all([question for question in questions if question.trace.events]))
    answers = [next(found) if question.trace.events else NO_STEPS for question in questions]
    answered = {at: answer for at, answer in enumerate(answers) if isinstance(answer, Answer)}
    traces = [questions[at].trace for at in answered]
    advice = dict(zip(answered, advise_regardless(bundle, traces, list(answered.values())), strict=True))
    return [
        _scored(case, wholes[at], questions[at], answers[at], advice.get(at, Advice()), now)
        for at, case in enumerate(cases)
    ]


def _scored(
    case: StoredCase,
    whole: Trace,
    question: Question,
    answer: Answer | CounterflowError,
    advice: Advice,
    now: float,
) -> Scored:
    figures = _no_figures(answer) if isinstance(answer, CounterflowError) else flat_answer(answer)
    last, visible = whole.events[-1], shown(question.model.bundle.task, whole, advice)
    item: Item = {
        "request_id": case.request_id,
        "model": question.model.bundle.name,
        "model_version": question.model.bundle.version,
        "case_id": case.case_id,
        **figures,
        "as_of": iso_time(whole.as_of or last.timestamp or now),
        "last_activity": last.activity,
        "last_event_at": None if last.timestamp is None else iso_time(last.timestamp),
        "resource": next((event.resource for event in reversed(whole.events) if event.resource), None),
        "attributes": whole.latest_attributes,
        "lost": isinstance(answer, Answer) and is_lost(answer),
        "recommendation": visible.recommendation,
        "none_because": visible.none_because,
    }
    return Scored(
        item,
        lost_at(question, answer, now) if isinstance(answer, Answer) else None,
        gain=max(advice.recommendation.gain, 0.0) if advice.recommendation else 0.0,
        given=Given.of(visible.recommendation, question.trace),
    )


def _no_figures(error: CounterflowError) -> FlatAnswer:
    """A case that the model refuses stays in the list, so that someone sees why."""
    said: Mapping[str, object] = {
        "prediction_set": ["undesired", "desired"],
        "decision": "abstain",
        "reason": "missing_inputs",
        "profile": "high",
        "events_used": 0,
        "warnings": [{"code": error.code, "message": str(error)}],
    }
    figures: Any = {**dict.fromkeys(FlatAnswer.__annotations__), **said}
    return figures  # type: ignore[no-any-return]
