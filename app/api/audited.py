"""The path of every POST: admit, identify, read, answer, and record it all before anything is sent."""

import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel

from app.api.access import Access, role_needed
from app.api.bodies import note_idempotency, parse_body, read_body
from app.api.problems import problem_for, problem_response
from app.api.responses import Json
from app.errors import DatabaseUnavailable, Unavailable
from app.service.call import Call
from app.service.logs import request_id
from app.service.models import Model
from app.service.recorder import Change
from app.service.serialise import to_json
from app.service.service import Service

Result = TypeVar("Result")

SMALL_BODY = 32 * 1024
ERASURES = "/audit/erasures"


class Context(NamedTuple):
    """What an audited endpoint works with."""

    service: Service
    call: Call
    arrived: float
    size: int

    def model(self, name: str | None) -> Model:
        return self.call.model(self.service.models, name)

    async def prepare(self, work: Callable[[], Result]) -> Result:
        """Run work that grows with the body: at once if that is small, and else off the event loop."""
        return work() if self.size <= SMALL_BODY else await self.service.compute.run(work)


Endpoint = Callable[[Any, Context], Awaitable[object]]


async def handle_audited(
    request: Request, path: str, schema: type[BaseModel], endpoint: Endpoint
) -> Response:
    service: Service = request.app.state.service
    call = Call(path, request_id.get() or "", anonymous=path == ERASURES)
    try:
        with service.requests.hold(), ExitStack() as reserved:
            context, payload = await _receive(request, service, call, reserved)
            if response := await _replay(context):
                return response
            body = await context.prepare(lambda: schema.model_validate(payload))
            return await _commit(context, await endpoint(body, context))
    except DatabaseUnavailable:
        raise
    except Exception as error:
        problem = problem_for(error)
        await service.recorder.refusal(call, problem["status"], to_json(problem))
        return problem_response(problem)


async def _receive(
    request: Request, service: Service, call: Call, reserved: ExitStack
) -> tuple[Context, Any]:
    arrived = time.monotonic()
    access: Access = request.app.state.access
    caller = access.identify(request.headers)
    call.caller = request.scope["user"] = caller.name
    caller.require(role_needed("POST", call.path))
    body = await read_body(request, lambda size: reserved.enter_context(service.bytes.hold(size)))
    context = Context(service, call, arrived, len(body))
    payload = await context.prepare(lambda: parse_body(body, call, service.models))
    if key := request.headers.get("idempotency-key"):
        await context.prepare(lambda: note_idempotency(call, key, payload))
    return context, payload


async def _replay(context: Context) -> Response | None:
    first = await context.service.recorder.replay(context.call)
    return Json(first, headers={"Idempotent-Replayed": "true"}) if first else None


async def _commit(context: Context, result: object) -> Response:
    recorder = context.service.recorder
    if isinstance(result, Change):
        if changed := await recorder.change(context.call, result):
            return Json(changed)
    elif await recorder.answer(context.call, response := to_json(result)):
        return Json(response)
    if duplicate := await _replay(context):
        return duplicate
    raise Unavailable(
        "The first answer under this Idempotency-Key has just been erased; send the request again"
    )
