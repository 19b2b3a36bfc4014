"""Reading a request's body within the limits, and noting what the audit log needs of it."""

import asyncio
from contextlib import suppress
from hashlib import sha256
from typing import Any, Self

import orjson
from starlette.types import Receive

from app.api import limits
from app.api.problems import Refusal
from app.api.schemas.fields import legible_case_id
from app.service.call import Call
from app.service.lanes import Capacity
from app.service.models import Models
from app.service.serialise import to_json
from app.store.payloads import batch_key
from app.store.records import Mention


class Upload:
    """A body's bytes count against the worker's capacity from their arrival until the request ends."""

    def __init__(self, capacity: Capacity) -> None:
        self._capacity, self._size = capacity, 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._capacity.release(self._size)

    async def read(self, receive: Receive, declared: int) -> bytes:
        _require_small(declared)
        chunks = []
        with suppress(TimeoutError):
            async with asyncio.timeout(limits.BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    chunks.append(chunk := message.get("body", b""))
                    _require_small(self._size + len(chunk))
                    self._capacity.take(len(chunk))
                    self._size += len(chunk)
                    if not message.get("more_body"):
                        return b"".join(chunks)
        raise Refusal(408, "incomplete_body", "The body did not arrive in full")


def parse_body(body: bytes, call: Call, models: Models) -> Any:
    """orjson refuses NaN, infinities, lone surrogates and deep nesting, so nothing after it meets them."""
    call.body = body
    try:
        payload = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        call.request = to_json(payload)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        cause = "it is nested too deep" if isinstance(error, orjson.JSONEncodeError) else error
        raise Refusal(422, "invalid_json", f"body: {cause}") from None
    call.mentions = _mentions(payload, models)
    return payload


def note_idempotency(call: Call, key: str, payload: Any) -> None:
    """Only hashes are kept: a key may hold a case id, and an erasure's body does."""
    scoped = orjson.dumps([call.caller, call.path, key])
    call.idempotency_key = sha256(scoped).hexdigest()
    call.fingerprint = sha256(scoped + orjson.dumps(payload, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _require_small(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise Refusal(413, "body_too_large", f"body: the limit is {limits.BODY_BYTES // 2**20} MiB")


def _mentions(payload: Any, models: Models) -> list[Mention]:
    """Read from the raw body, so that a refused request can be found and erased too."""
    key = batch_key(payload)
    parts = enumerate(payload[key]) if key and len(payload[key]) <= limits.TRACES else [(None, payload)]
    return [
        Mention(case_id, _model_named(part.get("model", payload.get("model")), models), position)
        for position, part in parts
        if isinstance(part, dict) and (case_id := legible_case_id(part.get("case_id")))
    ]


def _model_named(name: Any, models: Models) -> str | None:
    model = models.find(name) if name is None or isinstance(name, str) else None
    return model.bundle.name if model else None
