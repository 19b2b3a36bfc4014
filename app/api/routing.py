"""Routes that need a key. Any POST among them is audited, so that none can be added without."""

from collections.abc import Callable, Coroutine
from functools import cached_property
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute

from app.api.access import role_needed
from app.api.audited import Context, Operation
from app.service.service import Service

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDep = Annotated[Service, Depends(_service)]
ContextDep = Annotated[Context, Depends(lambda: None)]
"""`handle_audited` passes the context itself; the marker only keeps it out of the OpenAPI document."""


class GuardedRoute(APIRoute):
    """A POST endpoint takes `body` and `context`. The gate calls it, through `handle_audited`."""

    @property
    def is_post(self) -> bool:
        return "POST" in (self.methods or ())

    @cached_property
    def operation(self) -> Operation:
        return Operation(self.path, get_type_hints(self.endpoint)["body"], self.endpoint)

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            if self.is_post:  # It has come past the gate by another spelling of its path.
                raise HTTPException(404)
            caller = request.app.state.access.identify(request.headers)
            request.scope["user"] = caller.name
            caller.require(role_needed("GET", self.path))
            return await handler(request)

        return guarded


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(route_class=GuardedRoute, tags=[tag])
