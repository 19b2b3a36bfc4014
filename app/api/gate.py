"""What happens to every request: an id, the Host check, common headers, a metric and a log line."""

import logging
import time
from collections.abc import Awaitable

from fastapi import FastAPI
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.access import Access, headers_of
from app.api.audited import handle_audited
from app.api.problems import problem_for, problem_response
from app.api.routing import GuardedRoute
from app.service.call import new_request_id
from app.service.logs import log_request, request_id
from app.service.service import Service

COMMON_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
PROBES = ("/healthz", "/readyz", "/metrics")


class Gate:
    """It hands a POST straight to its operation, which needs none of FastAPI's costly layers."""

    def __init__(self, app: FastAPI, service: Service, access: Access) -> None:
        self._app, self._service, self._access = app, service, access
        guarded = (route for route in app.routes if isinstance(route, GuardedRoute))
        self._posts = {route.path: route for route in guarded if route.is_post}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.monotonic(), 0
        request_id.set(identity := new_request_id())

        def send_with_headers(message: Message) -> Awaitable[None]:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    *COMMON_HEADERS,
                    (b"x-request-id", identity.encode()),
                ]
            return send(message)

        try:
            answer: ASGIApp = self._app
            if scope["method"] == "POST" and (route := self._posts.get(scope["path"])):
                scope["route"] = route  # Its host is checked further in, where a refusal is audited.
                answer = await handle_audited(route.operation, self._service, self._access, scope, receive)
            else:
                self._access.require_local(headers_of(scope))
        except Exception as error:
            answer = problem_response(problem_for(error))
        try:
            await answer(scope, receive, send_with_headers)
        except Exception:
            if status != 500:  # FastAPI raises again what `handle_error` has logged and answered.
                raise
        finally:
            self._note(scope, status, time.monotonic() - started)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's template, never the URL: a query may hold a case id.
        route = getattr(scope.get("route"), "path", "other")
        self._service.metrics.count_request(route, status, seconds)
        fields = {
            "method": scope["method"],
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            "caller": scope.get("user"),
        }
        log_request(logging.DEBUG if status == 200 and route in PROBES else logging.INFO, fields)
