"""Routes that need a key. Any POST among them is audited, so that none can be added without."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute

from app.api.access import role_needed
from app.api.audited import Context, handle_audited
from app.service.service import Service

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]
ContextDep = Annotated[Context, Depends(lambda: None)]
"""`GuardedRoute` passes the context itself; the marker only keeps it out of the OpenAPI document."""


class GuardedRoute(APIRoute):
    """A POST endpoint takes `body` and `context`. It is called directly, past the cost of injection."""

    def get_route_handler(self) -> Handler:
        return (
            self._audited() if "POST" in (self.methods or ()) else self._guarded(super().get_route_handler())
        )

    def _audited(self) -> Handler:
        schema = get_type_hints(self.endpoint)["body"]

        async def audited(request: Request) -> Response:
            return await handle_audited(request, self.path, schema, self.endpoint)

        return audited

    def _guarded(self, handler: Handler) -> Handler:
        async def guarded(request: Request) -> Response:
            caller = request.app.state.access.identify(request.headers)
            request.scope["user"] = caller.name
            caller.require(role_needed("GET", self.path))
            return await handler(request)

        return guarded


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(route_class=GuardedRoute, tags=[tag])
