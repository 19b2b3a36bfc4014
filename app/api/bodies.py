"""Parsing a request's body, and noting what the audit log needs of it."""

from hashlib import sha256
from typing import Any

import orjson

from app.api import limits
from app.api.fields import legible_case_id
from app.api.problems import Refusal
from app.service.call import Call
from app.service.models import Models
from app.service.serialise import to_json
from app.store.payloads import batch_key
from app.store.records import Mention

MOST_ITEMS = {"traces": limits.TRACES, "events": limits.EVENTS_IN_BATCH}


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


def note_path(call: Call, path: dict[str, Any], payload: Any, models: Models) -> None:
    """Record a body under its path's parameters. Erasing any case that either names takes all of it."""
    call.request = to_json({**path, "body": payload})
    model = payload.get("model") if isinstance(payload, dict) else None
    named = [*_mentions({"model": model, **path}, models), *call.mentions]
    call.mentions = list(dict.fromkeys(mention._replace(position=None) for mention in named))


def note_idempotency(call: Call, key: str, payload: Any) -> None:
    """Only hashes are kept: a key may hold a case id, and an erasure's body does."""
    scoped = orjson.dumps([call.caller, call.path, key])
    call.idempotency_key = sha256(scoped).hexdigest()
    call.fingerprint = sha256(scoped + orjson.dumps(payload, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _mentions(payload: Any, models: Models) -> list[Mention]:
    """Read from the raw body, so that a refused request can be found and erased too."""
    key = batch_key(payload)
    parts = enumerate(payload[key]) if key and len(payload[key]) <= MOST_ITEMS[key] else [(None, payload)]
    return [
        Mention(case_id, _model_named(part.get("model", payload.get("model")), models), position)
        for position, part in parts
        if isinstance(part, dict) and "case_id" in part and (case_id := legible_case_id(part["case_id"]))
    ]


def _model_named(name: Any, models: Models) -> str | None:
    model = models.find(name) if name is None or isinstance(name, str) else None
    return model.bundle.name if model else None
