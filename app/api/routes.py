"""The routes that belong to no capability: probes, metrics and the models' cards."""

from typing import TypedDict

from fastapi import Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.api.cards import Card, model_card
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.routing import guarded_router, requires

router = guarded_router("Operations")


class ProbeOut(TypedDict):
    status: str


@router.get("/healthz")
@requires("public")
async def liveness() -> ProbeOut:
    """The process is running."""
    return {"status": "alive"}


@router.get("/readyz")
@requires("public")
async def readiness(request: ApiRequest) -> ProbeOut:
    """The models are loaded and the database takes writes."""
    await request.service.require_ready()
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
@requires("read")
async def metrics(request: ApiRequest) -> Response:
    """Prometheus metrics, summed over all workers."""
    return Response(await request.service.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/models", response_model=list[Card])
@requires("read")
async def list_models(request: ApiRequest) -> Json:
    """The card of each loaded model."""
    return Json([_card(request, name) for name in request.service.models.names])


@router.get("/models/{name}", response_model=Card)
@requires("read")
async def read_model(name: str, request: ApiRequest) -> Json:
    """A model's version, task, activities, threshold and held-out quality."""
    return Json(_card(request, name))


def _card(request: ApiRequest, name: str) -> Card:
    return model_card(request.model(name).bundle, request.app.state.capabilities)
