"""The path of every POST: admit, identify, read, answer, and record it all before anything is sent."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from fastapi import Response
from pydantic import BaseModel
from starlette.types import Receive, Scope

from app.api.access import Access, headers_of, role_needed
from app.api.bodies import Upload, note_idempotency, parse_body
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


class Operation(NamedTuple):
    path: str
    schema: type[BaseModel]
    endpoint: Callable[[Any, Context], Awaitable[object]]


async def handle_audited(
    operation: Operation, service: Service, access: Access, scope: Scope, receive: Receive
) -> Response:
    path, schema, endpoint = operation
    call, arrived = Call(path, request_id.get() or "", anonymous=path == ERASURES), time.monotonic()
    try:
        with service.requests, Upload(service.bytes) as upload:
            caller = access.identify(headers := headers_of(scope))
            call.caller = scope["user"] = caller.name
            caller.require(role_needed("POST", path))
            body = await upload.read(receive, declared=int(headers.get("content-length", 0)))
            context = Context(service, call, arrived, len(body))
            payload = await context.prepare(lambda: parse_body(body, call, service.models))
            if key := headers.get("idempotency-key"):
                await context.prepare(lambda: note_idempotency(call, key, payload))
                if response := await _replay(context):
                    return response
            asked = await context.prepare(lambda: schema.model_validate(payload))
            return await _commit(context, await endpoint(asked, context))
    except DatabaseUnavailable:
        raise
    except Exception as error:
        problem = problem_for(error)
        await service.recorder.refusal(call, problem["status"], to_json(problem))
        return problem_response(problem)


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
