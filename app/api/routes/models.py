"""What is known of each loaded model."""

from typing import Annotated, Literal

from fastapi import Header, Response
from fastapi.responses import PlainTextResponse

from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires
from app.declare.decl import write_decl
from app.predictor.processing_time.model import required
from app.predictor.processing_time.results import GlobalAttribution
from app.service.cards import Card, RuleCard, model_card, rule_cards
from app.uncertainty.curves import Curve, Target

router = guarded_router("Models")


@router.get("/models", response_model=list[Card])
@requires("read")
async def list_models(request: ApiRequest) -> Json:
    """The card of each loaded model."""
    return Json(
        [model_card(request.service.models.get(name).bundle) for name in request.service.models.names]
    )


@router.get("/models/{name}", response_model=Card)
@requires("read")
async def read_model(name: str, request: ApiRequest) -> Json:
    """A model's version, task, activities, threshold and held-out quality."""
    return Json(model_card(request.service.models.get(name).bundle))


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
    return Json(rule_cards(request.service.models.get(name).bundle))


@router.get("/models/{name}/rules.decl", response_class=PlainTextResponse)
@requires("read")
async def rules_file(name: str, request: ApiRequest) -> Response:
    """The model's Declare rules as a .decl file."""
    return PlainTextResponse(write_decl(request.service.models.get(name).bundle.explainer.rules.rules))


@router.get("/models/{name}/pdp", response_model=Curve)
@requires("read")
async def partial_dependence(
    name: str, request: ApiRequest, feature: str, target: Target = "outcome"
) -> Json:
    """The mean ICE curve of a feature, with the share of each uncertainty profile."""
    return Json(request.service.models.get(name).bundle.curves.pdp(feature, target))


@router.get("/models/{name}/attribution", response_model=GlobalAttribution)
@requires("read")
async def attribution(name: str, request: ApiRequest) -> Json:
    """Global SHAP values of the processing-time interval, and dependence points by profile."""
    return Json(required(request.service.models.get(name).bundle.processing_time).attribution)
