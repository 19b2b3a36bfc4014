"""What would change a case's ending, and which rules it breaks."""

import time
from typing import Annotated, Literal

from fastapi import Header, Response
from fastapi.responses import PlainTextResponse

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.counterfactuals.replies import conformance_report, explain_case
from app.counterfactuals.rule_cards import RuleCard, rule_cards
from app.counterfactuals.schemas import ConformanceIn, ExplainIn, ExplanationOut
from app.declare.decl import write_decl
from app.declare.rulebook import Report
from app.prediction.questions import submitted

router = guarded_router("Counterfactuals and rules")


@router.post("/explain", response_model=ExplanationOut)
@requires("score")
async def explain(body: ExplainIn, request: ApiRequest) -> Json:
    """The prediction, what drives it, and the smallest realistic changes that lead to a good ending."""
    asked = await request.prepare(lambda: submitted(body, request.model(body.model)))
    left = body.budget_ms / 1000 - (time.monotonic() - request.arrived)
    options = Options(
        budget=left, **{name: getattr(body, name) for name in Options._fields if name != "budget"}
    )
    return Json(await explain_case(request.service, request.call, asked, options))


@router.post("/conformance", response_model=Report)
@requires("score")
async def conformance(body: ConformanceIn, request: ApiRequest) -> Json:
    """The Declare rules that a trace has violated, and those that it has yet to meet."""

    def report() -> Report:
        return conformance_report(submitted(body, request.model(body.model), may_be_empty=True), body.rules)

    return Json(await request.service.compute.run(report))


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
