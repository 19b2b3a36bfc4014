"""The workbench's page."""

from fastapi.responses import FileResponse

from app.api.routing import guarded_router, requires
from app.web.assets import CONTENT_SECURITY_POLICY, STATIC

router = guarded_router("Workbench")


@router.get("/", include_in_schema=False)
@requires("public")
async def workbench() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})
