"""What happens to every request: an id, common headers, a metric and a log line."""

import logging
import time
from collections.abc import Awaitable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.access import Access, headers_of
from app.api.problems import problem_for, problem_response
from app.api.routing import READING
from app.service.call import new_request_id
from app.service.logs import log_request, request_id
from app.service.metrics import Metrics

COMMON_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
PROBES = ("/healthz", "/readyz", "/metrics")


class RequestMiddleware:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics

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

        self._metrics.requests_in_progress += 1
        try:
            if scope["method"] in READING:  # The others are checked by their route, which audits a refusal.
                self._access.require_local(headers_of(scope))
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise
            # Answered here, not by FastAPI's outermost layer, so that a 500 has its id and its log line too.
            await problem_response(problem_for(error))(scope, receive, send_with_headers)
        finally:
            self._metrics.requests_in_progress -= 1
            self._note(scope, status, time.monotonic() - started)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's template, never the URL, which may hold a case id.
        route = getattr(scope.get("route"), "path_format", "other")
        self._metrics.count_request(route, status, seconds)
        fields = {
            "method": scope["method"],
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            "caller": scope.get("user"),
        }
        log_request(logging.DEBUG if status == 200 and route in PROBES else logging.INFO, fields)
