"""The request that routes are given: FastAPI's, with the service and the record of the call."""

import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from fastapi import Request

from app.api.access import Access, Caller, headers_of
from app.service.call import Call
from app.service.logs import request_id
from app.service.models import Model
from app.service.service import Service
from app.settings import Role

SMALL_BODY = 32 * 1024


class Policy(NamedTuple):
    role: Role | Literal["public"]
    erases: bool
    """Whether it is an erasure, of which the audit log keeps nothing that the caller wrote."""
    audited: bool
    """Whether a GET that succeeds is recorded, as all other methods are."""


class ApiRequest(Request):
    def __init__(self, plain: Request, route: str, policy: Policy) -> None:
        # With no Content-Type, FastAPI reads a body as JSON. curl and some engines label theirs as a form.
        plain.scope["headers"] = [pair for pair in plain.scope["headers"] if pair[0] != b"content-type"]
        super().__init__(plain.scope, plain.receive)
        self.service: Service = self.app.state.service
        self.call = Call(route, request_id.get() or "", erases=policy.erases)
        self.role = policy.role
        self.arrived = time.monotonic()
        self.sent_headers = headers_of(self.scope)
        self.content = b""
        self.payload: Any = None
        """The body, and its JSON. `audited` has read both before FastAPI asks for them."""

    async def body(self) -> bytes:
        return self.content

    async def json(self) -> Any:
        return self.payload

    def authorize(self, role: Role | None = None) -> Caller:
        """For the route's role, unless this request needs another."""
        access: Access = self.app.state.access
        if self.role == "public":
            return access.anyone(self.sent_headers)
        caller = access.identify(self.sent_headers)
        self.call.caller = self.scope["user"] = caller.name
        caller.require(role or self.role)
        return caller

    def model(self, name: str | None) -> Model:
        return self.call.model(self.service.models, name)

    async def prepare[Result](self, work: Callable[[], Result]) -> Result:
        """Run work that grows with the body: at once if that is small, and else off the event loop."""
        return work() if len(self.content) <= SMALL_BODY else await self.service.compute.run(work)
