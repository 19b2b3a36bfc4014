"""The path of an audited request: identify, admit, read, answer, and record it before anything is sent."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from app.api.bodies import note_idempotency, note_path, parse_body
from app.api.problems import problem_for, problem_response
from app.api.request import ApiRequest
from app.api.responses import Json
from app.api.uploads import Upload
from app.errors import DatabaseUnavailable, Unavailable
from app.service.recorder import Change
from app.service.serialise import to_json

Handler = Callable[[Request], Awaitable[Response]]


async def audited(request: ApiRequest, handler: Handler) -> Response:
    try:
        caller = request.authorize()
        with caller.requests, Upload(caller.bytes) as upload:
            declared = int(request.sent_headers.get("content-length", 0))
            request.content = await upload.read(request.receive, declared)
            await request.prepare(lambda: _parse(request))
            if key := request.sent_headers.get("idempotency-key"):
                await request.prepare(lambda: _note_key(request, key))
            return await _replay(request) or await _record(request, await _answer(request, handler))
    except DatabaseUnavailable:
        raise
    except Exception as error:
        problem = problem_for(error)
        await request.service.recorder.refusal(request.call, problem["status"], to_json(problem))
        return problem_response(problem)


async def audited_read(request: ApiRequest, handler: Handler) -> Response:
    """A refusal discloses nothing, and is not recorded."""
    _parse(request)
    return await _record(request, await handler(request))


async def commit(request: ApiRequest, change: Change) -> Response:
    """Make a change to the database and record the request, both or neither."""
    changed = await request.service.recorder.change(request.call, change)
    response = Json(changed) if changed else await _first_answer(request)
    request.call.recorded = True
    return response


def _parse(request: ApiRequest) -> None:
    call, path = request.call, request.path_params
    has_body = request.scope["route"].body_field is not None
    # What a request without a body asks for is in its address.
    asked = request.content if has_body else to_json({**request.query_params, **path}).encode()
    request.payload = parse_body(asked, call, request.service.models)
    if has_body and path:
        note_path(call, path, request.payload, request.service.models)


def _note_key(request: ApiRequest, key: str) -> None:
    path = request.path_params
    note_idempotency(request.call, key, [path, request.payload] if path else request.payload)


async def _answer(request: ApiRequest, handler: Handler) -> Response:
    for capability in request.app.state.capabilities:
        if capability.complete_body:
            await capability.complete_body(request)
    return await handler(request)


async def _record(request: ApiRequest, response: Response) -> Response:
    call = request.call
    call.status = response.status_code
    body = bytes(response.body).decode() if response.media_type == Json.media_type else ""
    if call.recorded or await request.service.recorder.answer(call, body):
        return response
    return await _first_answer(request)


async def _replay(request: ApiRequest) -> Response | None:
    first = await request.service.recorder.replay(request.call)
    return first and Json(first.response or "", first.status, {"Idempotent-Replayed": "true"})


async def _first_answer(request: ApiRequest) -> Response:
    """For a request whose duplicate took the idempotency key while it was being answered."""
    if response := await _replay(request):
        return response
    raise Unavailable(
        "The first answer under this Idempotency-Key has just been erased; send the request again"
    )
