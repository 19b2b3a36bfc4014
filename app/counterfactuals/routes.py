"""What would change a case's ending, and which rules it breaks."""

import time
from typing import Annotated, Literal

from fastapi import Header, Response
from fastapi.responses import PlainTextResponse

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Counterfactual, Options
from app.counterfactuals.processes.pool import Explainers
from app.counterfactuals.rule_cards import RuleCard, rule_cards
from app.counterfactuals.schemas import ConformanceIn, CounterfactualOut, ExplainIn, ExplanationOut
from app.declare.decl import parse_decl, write_decl
from app.declare.rulebook import Report, RuleBook
from app.eventlog.as_json import event_json
from app.prediction.predictor import Predictor
from app.prediction.questions import Submitted, submitted
from app.prediction.replies import reply_to

router = guarded_router("Counterfactuals and rules")


@router.post("/explain", response_model=ExplanationOut)
@requires("score")
async def explain(body: ExplainIn, request: ApiRequest) -> Json:
    """The prediction, and the smallest realistic changes that lead to a good ending."""
    asked = await request.prepare(lambda: submitted(body, request.model(body.model)))
    left = body.budget_ms / 1000 - (time.monotonic() - request.arrived)
    options = Options(
        budget=left, **{name: getattr(body, name) for name in Options._fields if name != "budget"}
    )
    explanation = await request.service.component(Explainers).explain(asked.question, options)
    found = await request.prepare(
        lambda: [_counterfactual(each, asked) for each in explanation.counterfactuals]
    )
    return Json(
        {
            **reply_to(request.call, asked.question, explanation.answer),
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


@router.get(
    "/models/{name}/rules", response_model=list[RuleCard], responses={200: {"content": {"text/plain": {}}}}
)
@requires("read")
async def rules(
    name: str,
    request: ApiRequest,
    format: Literal["json", "decl"] | None = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """The model's Declare rules; with `format=decl` or `Accept: text/plain`, as a .decl file."""
    if format == "decl" or (format is None and accept.startswith("text/plain")):
        return await rules_file(name, request)
    return Json(rule_cards(request.model(name).bundle))


@router.get("/models/{name}/rules.decl", response_class=PlainTextResponse)
@requires("read")
async def rules_file(name: str, request: ApiRequest) -> Response:
    """The model's Declare rules as a .decl file."""
    return PlainTextResponse(write_decl(request.model(name).bundle.part(Explainer).rules.rules))


def _check(body: ConformanceIn, request: ApiRequest) -> Report:
    model = request.model(body.model)
    asked = submitted(body, model, may_be_empty=True)
    trace, rules = asked.question.trace, model.bundle.part(Explainer).rules
    if body.rules is not None:
        known = {*model.bundle.part(Predictor).encoding.activities, *trace.activities}
        rules = RuleBook(parse_decl(body.rules, known), model.bundle.task.log.resource)
    return asked.report(rules.report(trace))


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
