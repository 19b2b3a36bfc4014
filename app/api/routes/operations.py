"""Probes, metrics and the workbench page."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.api.routing import ServiceDep, guarded_router
from app.api.schemas.answers import Status
from app.web.assets import CONTENT_SECURITY_POLICY, STATIC

public = APIRouter(tags=["Operations"])
router = guarded_router("Operations")


@public.get("/healthz")
async def liveness() -> Status:
    """The process is running."""
    return {"status": "alive"}


@public.get("/readyz")
async def readiness(service: ServiceDep) -> Status:
    """The models are loaded and the database takes writes."""
    await service.require_ready()
    return {"status": "ready"}


@public.get("/", include_in_schema=False)
async def workbench() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(service: ServiceDep) -> Response:
    """Prometheus metrics, summed over all workers."""
    return Response(await service.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
