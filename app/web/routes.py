"""The workbench's page, and what it needs to know of its user."""

from typing import TypedDict

from fastapi.responses import FileResponse

from app.api.request import ApiRequest
from app.api.routing import guarded_router, requires
from app.settings import ROLES, Role
from app.web.assets import CONTENT_SECURITY_POLICY, STATIC

router = guarded_router("Workbench")


class CallerOut(TypedDict):
    name: str | None
    roles: list[Role]


@router.get("/caller")
@requires("read")
async def read_caller(request: ApiRequest) -> CallerOut:
    """The key's name, and the roles that it covers, ending with its own."""
    caller = request.authorize()
    return {"name": caller.name, "roles": list(ROLES[: ROLES.index(caller.role) + 1])}


@router.get("/", include_in_schema=False)
@requires("public")
async def workbench() -> FileResponse:
    return FileResponse(STATIC / "index.html", headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})
