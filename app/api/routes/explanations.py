"""What would change a case's ending, and which rules it breaks."""

import time
from typing import Any

from typing_extensions import TypedDict

from app.api.questions import Submitted, submitted
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.api.schemas.requests import ConformanceIn, ExplainIn
from app.counterfactuals.edits import EditOut
from app.counterfactuals.explanation import Counterfactual, Method, Options
from app.declare.decl import parse_decl
from app.declare.rulebook import Report, RuleBook
from app.predictor.answer import Decision, Notice
from app.predictor.flat import event_json
from app.service.call import Reply

router = guarded_router("Scoring")


class CounterfactualOut(TypedDict):
    events: list[dict[str, Any]]
    finished: bool
    probability: float
    decision: Decision
    distance: int
    edits: list[EditOut]
    only_give_aways: bool
    summary: str
    density_percentile: float
    conformance: Report


class ExplanationOut(Reply):
    method: Method
    truncated: bool
    conformance: Report
    counterfactuals: list[CounterfactualOut]
    none_because: Notice | None


@router.post("/explain", response_model=ExplanationOut)
@requires("score")
async def explain(body: ExplainIn, request: ApiRequest) -> Json:
    """The prediction, and the smallest realistic changes that lead to a good ending."""
    asked = await request.prepare(lambda: submitted(body, request.model(body.model)))
    left = body.budget_ms / 1000 - (time.monotonic() - request.arrived)
    options = Options(
        budget=left, **{name: getattr(body, name) for name in Options._fields if name != "budget"}
    )
    explanation = await request.service.explainers.explain(asked.question, options)
    found = await request.prepare(
        lambda: [_counterfactual(each, asked) for each in explanation.counterfactuals]
    )
    return Json(
        {
            **request.call.reply(asked.question, explanation.answer),
            "method": explanation.method,
            "truncated": explanation.truncated,
            "conformance": asked.report(explanation.conformance),
            "counterfactuals": found,
            "none_because": explanation.none_because,
        }
    )


@router.post("/conformance", response_model=Report)
@requires("score")
async def conformance(body: ConformanceIn, request: ApiRequest) -> Json:
    """The Declare rules that a trace has violated, and those that it has yet to meet."""
    return Json(await request.service.compute.run(lambda: _check(body, request)))


def _check(body: ConformanceIn, request: ApiRequest) -> Report:
    model = request.model(body.model)
    asked = submitted(body, model, may_be_empty=True)
    trace, rules = asked.question.trace, model.bundle.explainer.rules
    if body.rules is not None:
        rules = RuleBook(parse_decl(body.rules, {*model.predictor.encoding.activities, *trace.activities}))
    return asked.report(rules.check(trace.activities, trace.finished))


def _counterfactual(found: Counterfactual, asked: Submitted) -> CounterfactualOut:
    return {
        "events": [event_json(event) for event in found.events],
        "finished": found.finished,
        "probability": found.probability,
        "decision": found.decision,
        "distance": found.distance,
        "edits": [edit.as_json(asked.position) for edit in found.edits],
        "only_give_aways": found.only_give_aways,
        "summary": found.summary,
        "density_percentile": found.density_percentile,
        "conformance": found.conformance,
    }
