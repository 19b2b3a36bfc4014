"""What happens to every request: an id, the Host check, common headers, a metric and a log line."""

import logging
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api.access import Access
from app.api.problems import problem_for, problem_response
from app.service.call import new_request_id
from app.service.logs import request_id
from app.service.metrics import Metrics

log = logging.getLogger(__name__)

COMMON_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]
PROBES = ("/healthz", "/readyz", "/metrics")


class Gate:
    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status = time.monotonic(), 0
        request_id.set(identity := new_request_id())

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    *COMMON_HEADERS,
                    (b"x-request-id", identity.encode()),
                ]
            await send(message)

        try:
            if scope["method"] != "POST":  # A POST is checked further in, where its refusal is audited.
                self._access.require_local(Headers(scope=scope))
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            if status:
                raise
            await problem_response(problem_for(error))(scope, receive, send_with_headers)
        self._note(scope, status, time.monotonic() - started)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's template, never the URL: a query may hold a case id.
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.count_request(route, status, seconds)
        fields = {
            "method": scope["method"],
            "route": route,
            "status": status,
            "ms": round(seconds * 1000, 1),
            "caller": scope.get("user"),
        }
        quiet = status == 200 and route in PROBES
        log.log(logging.DEBUG if quiet else logging.INFO, "request", extra={"fields": fields})
