"""The route class that every route has: it checks the caller's role, and audits all methods but GET."""

from collections.abc import Callable, Coroutine
from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from app.api.audited import audited, audited_read
from app.api.request import ApiRequest, Policy
from app.settings import Role

READING = frozenset({"GET", "HEAD"})
DOCUMENTATION = ("/openapi.json", "/docs", "/docs/oauth2-redirect")


def requires[Endpoint: Callable[..., Any]](
    role: Role | Literal["public"], *, erases: bool = False, audited: bool = False
) -> Callable[[Endpoint], Endpoint]:
    """State who may call a route. It goes under the router's decorator."""

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["policy"] = Policy(role, erases, audited)
        return endpoint

    return mark


def policy_of(route: APIRoute | RouteContext) -> Policy:
    if "policy" not in vars(route.endpoint):
        raise TypeError(f"The route {route.path} states no role; decorate it with @requires(...)")
    policy: Policy = vars(route.endpoint)["policy"]
    return policy


class GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler, policy = super().get_route_handler(), policy_of(self)

        async def guarded(plain: Request) -> Response:
            request = ApiRequest(plain, self.path_format, policy)
            if request.method not in READING:
                return await audited(request, handler)
            request.authorize()
            return await (audited_read(request, handler) if policy.audited else handler(request))

        return guarded


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(route_class=GuardedRoute, tags=[tag], strict_content_type=False)


def require_guarded(app: FastAPI) -> None:
    """Only static files and the API's own documentation may be served by another class of route."""
    for context in iter_route_contexts(app.routes):
        route = context.original_route
        is_static = isinstance(route, Mount) and isinstance(route.app, StaticFiles)
        is_documentation = context.path in DOCUMENTATION
        if not (isinstance(route, GuardedRoute) or is_static or is_documentation):
            raise TypeError(f"The route {context.path} is unguarded; add it to a guarded_router")
