"""What is known of each loaded model."""

from typing import Annotated, Literal

from fastapi import Header, Response
from fastapi.responses import PlainTextResponse

from app.api.responses import Json
from app.api.routing import ServiceDep, guarded_router
from app.declare.decl import write_decl
from app.predictor.processing_time.model import required
from app.predictor.processing_time.results import GlobalAttribution
from app.service.cards import Card, RuleCard, model_card, rule_cards
from app.uncertainty.curves import Curve, Target

router = guarded_router("Models")


@router.get("/models", response_model=list[Card])
async def list_models(service: ServiceDep) -> Json:
    """The card of each loaded model."""
    return Json([model_card(service.models.get(name).bundle) for name in service.models.names])


@router.get("/models/{name}", response_model=Card)
async def read_model(name: str, service: ServiceDep) -> Json:
    """A model's version, task, activities, threshold and held-out quality."""
    return Json(model_card(service.models.get(name).bundle))


@router.get(
    "/models/{name}/rules", response_model=list[RuleCard], responses={200: {"content": {"text/plain": {}}}}
)
async def rules(
    name: str,
    service: ServiceDep,
    format: Literal["json", "decl"] | None = None,
    accept: Annotated[str, Header(include_in_schema=False)] = "",
) -> Response:
    """The model's Declare rules; with `format=decl` or `Accept: text/plain`, as a .decl file."""
    if format == "decl" or (format is None and accept.startswith("text/plain")):
        return await rules_file(name, service)
    return Json(rule_cards(service.models.get(name).bundle))


@router.get("/models/{name}/rules.decl", response_class=PlainTextResponse)
async def rules_file(name: str, service: ServiceDep) -> Response:
    """The model's Declare rules as a .decl file."""
    return PlainTextResponse(write_decl(service.models.get(name).bundle.explainer.rules.rules))


@router.get("/models/{name}/pdp", response_model=Curve)
async def partial_dependence(
    name: str, service: ServiceDep, feature: str, target: Target = "outcome"
) -> Json:
    """The mean ICE curve of a feature, with the share of each uncertainty profile."""
    return Json(service.models.get(name).bundle.curves.pdp(feature, target))


@router.get("/models/{name}/attribution", response_model=GlobalAttribution)
async def attribution(name: str, service: ServiceDep) -> Json:
    """Global SHAP values of the processing-time interval, and dependence points by profile."""
    return Json(required(service.models.get(name).bundle.processing_time).attribution)
