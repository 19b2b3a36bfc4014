"""Probes, metrics and the workbench page."""

from fastapi import Response
from fastapi.responses import FileResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from app.api.request import ApiRequest
from app.api.routing import guarded_router, requires
from app.api.schemas.answers import Status
from app.web.assets import CONTENT_SECURITY_POLICY, STATIC

router = guarded_router("Operations")


@router.get("/healthz")
@requires("public")
async def liveness() -> Status:
    """The process is running."""
    return {"status": "alive"}


@router.get("/readyz")
@requires("public")
async def readiness(request: ApiRequest) -> Status:
    """The models are loaded and the database takes writes."""
    await request.service.require_ready()
    return {"status": "ready"}


@router.get("/", include_in_schema=False)
@requires("public")
async def workbench() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})


@router.get("/metrics", response_class=PlainTextResponse)
@requires("read")
async def metrics(request: ApiRequest) -> Response:
    """Prometheus metrics, summed over all workers."""
    return Response(await request.service.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
