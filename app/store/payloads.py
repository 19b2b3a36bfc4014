"""What the audit log keeps of a request's and a response's body.

Erasure finds a body by the cases that it names. Whatever was refused and names no single case could hold
anyone's data, so only its size and hash are kept, and no problem text, which may quote it.
"""

import re
from collections.abc import Callable, Collection
from hashlib import sha256
from typing import Any, NamedTuple

import orjson

BATCH_KEYS = ("traces", "events")
"""A body that has no `case_id` of its own may list items under one of these, each of its own case."""
VALUE = rb'("[^"\\]*(?:\\.[^"\\]*)*"|[^,}]*)'
CASE_IDS = re.compile(rb'"case_id":' + VALUE)
PROCESS_INSTANCES = re.compile(rb'"processInstance(?:Id|Key)":' + VALUE)
NOT_KEPT = "Not kept, since it may quote data that no erasure could find"

Positions = Collection[int | None]
"""Places in a batch. None stands for the whole body."""


class Payloads(NamedTuple):
    request: str | None
    response: str | None


def batch_key(body: Any) -> str | None:
    if not isinstance(body, dict) or body.get("case_id") is not None:
        return None
    return next((key for key in BATCH_KEYS if isinstance(body.get(key), list)), None)


def of_refusal(sent: bytes | None, payloads: Payloads, named: Positions) -> Payloads:
    """`named` says where the request has a legible `case_id`."""
    request, response = payloads
    if request and None in named and _names_one_case(request.encode()):
        return payloads
    problem = response and _text(_without_text(orjson.loads(response)))
    if sent is None:
        return Payloads(None, problem)
    kept = _digest(sent)
    if request and named and None not in named and (key := batch_key(body := orjson.loads(request))):
        kept[key] = [_digest_unless_tied(item, at in named) for at, item in enumerate(body[key])]
    return Payloads(_text(kept), problem)


def of_answer(payloads: Payloads, named: Positions, refused: Collection[int]) -> Payloads:
    """`refused` holds the places of a batch whose result is a problem."""
    request, response = payloads
    if not (refused and request and response):
        return payloads
    body, answer = orjson.loads(request), orjson.loads(response)
    items, results = body[batch_key(body)], answer["results"]
    for at in refused:
        if (kept := _digest_unless_tied(items[at], at in named)) is not items[at]:
            items[at], results[at] = kept, _without_text(results[at])
    return Payloads(_text(body), _text(answer))


def redacted(payloads: Payloads, hidden: Callable[[int], bool]) -> Payloads:
    """A batch with null at the hidden positions, so that the rest keep their places."""
    body, answer = (orjson.loads(text or "{}") for text in payloads)
    for holder, key in ((body, batch_key(body)), (answer, "results")):
        if key in holder:
            holder[key] = [None if hidden(at) else item for at, item in enumerate(holder[key])]
    body.pop("sha256", None)  # It would confirm a guess at what was hidden.
    return Payloads(payloads.request and _text(body), payloads.response and _text(answer))


def batch_items(request: str | None) -> list[Any]:
    """An erased one is None. A body that is no batch has none."""
    body = orjson.loads(request or "{}")
    return body[key] if (key := batch_key(body)) else []


def case_ids(items: list[Any]) -> list[bytes]:
    return CASE_IDS.findall(orjson.dumps(items))


def _digest_unless_tied(item: Any, is_named: bool) -> Any:
    text = orjson.dumps(item)
    return item if item is None or (is_named and _names_one_case(text)) else _digest(text)


def _names_one_case(compact_json: bytes) -> bool:
    """An engine's history names cases too, as process instances."""
    ids, instances = (set(pattern.findall(compact_json)) for pattern in (CASE_IDS, PROCESS_INSTANCES))
    return len(ids) == 1 and len(instances) <= 1


def _digest(sent: bytes) -> dict[str, Any]:
    return {"bytes": len(sent), "sha256": sha256(sent).hexdigest()}


def _without_text(problem: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in problem.items() if key != "errors"} | {"detail": NOT_KEPT}


def _text(value: object) -> str:
    return orjson.dumps(value).decode()
