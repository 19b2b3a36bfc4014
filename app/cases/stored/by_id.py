"""A scoring request that gives only a case id.

Its body is filled in with the stored trace before any route sees it. So every route answers it as it would
any other, and the audit record holds the trace that was used.
"""

from typing import Any

from sqlalchemy import Connection

from app.api import limits
from app.api.fields import legible_case_id
from app.api.problems import Refusal
from app.api.request import ApiRequest
from app.bundle.bundle import Bundle
from app.cases.stored import traces
from app.cases.stored.case import StoredCase
from app.errors import CounterflowError, InvalidRequest, NotFound
from app.eventlog.as_json import trace_json
from app.prediction.schemas import BatchIn, TraceIn
from app.service.serialise import to_json

UNKNOWN = "case_id: no events are stored for this case"

type Body = dict[str, Any]


async def fill_in_stored_cases(request: ApiRequest) -> None:
    payload, field = request.payload, request.scope["route"].body_field
    schema = field and field.field_info.annotation
    if schema is BatchIn and type(payload) is dict and type(bodies := payload.get("traces")) is list:
        positions = [
            at for at, body in enumerate(bodies[: limits.TRACES]) if _names_stored_case(body, TraceIn)
        ]
        for position, fault in (await _fill_in(request, bodies, positions)).items():
            bodies[position] = fault
    elif _names_stored_case(payload, schema):
        for fault in (await _fill_in(request, [payload], [0])).values():
            raise fault


def _names_stored_case(body: Any, schema: Any) -> bool:
    """A body with a misspelt `events` does not, and is left for validation to refuse."""
    return (
        type(body) is dict
        and body.get("events") is None
        and body.get("history") is None
        and isinstance(body.get("model"), str | None)
        and legible_case_id(body.get("case_id")) is not None
        and isinstance(schema, type)
        and issubclass(schema, TraceIn)
        and body.keys() <= schema.model_fields.keys()
    )


async def _fill_in(request: ApiRequest, bodies: list[Any], positions: list[int]) -> dict[int, Exception]:
    """Return why some could not be filled in, by position."""
    faults: dict[int, Exception] = {}
    wanted: dict[Bundle, dict[int, str]] = {}
    for position in positions:
        body = bodies[position]
        try:
            request.authorize("work")
            of_model = wanted.setdefault(request.model(body.get("model")).bundle, {})
            of_model[position] = legible_case_id(body["case_id"]) or ""
        except (Refusal, CounterflowError) as error:
            faults[position] = error

    def fill(connection: Connection) -> None:
        size = 0
        for bundle, case_ids in wanted.items():
            cases = traces.read(connection, bundle, set(case_ids.values()))
            for position, case_id in case_ids.items():
                if case_id not in cases:
                    faults[position] = NotFound(UNKNOWN)
                    continue
                bodies[position].update(filled := _filled(bodies[position], cases[case_id], bundle, request))
                if len(bodies) > 1 and (size := size + len(to_json(filled))) > limits.BODY_BYTES:
                    raise InvalidRequest(f"traces: the stored cases exceed {limits.BODY_BYTES >> 20} MiB")
        request.call.request = to_json(request.payload)
        request.content = request.call.request.encode()

    if wanted:
        await request.service.storage.read(fill)
    return faults


def _filled(body: Body, case: StoredCase, bundle: Bundle, request: ApiRequest) -> Body:
    """What the caller gave holds, but cannot move a closed case's end.

    A request that adds to the case becomes its latest trace.
    """
    trace = case.as_of(request.call.time, bundle.task)
    stored = trace_json(trace)
    given = {key: value for key, value in body.items() if value is not None}
    adds = bool(given.get("attributes") or given.get("finished"))
    if type(added := given.get("attributes")) is dict:
        # On the last step, or any event that holds the same attribute would overrule them.
        last = stored["events"][max(bundle.routing.steps(trace.activities), default=-1)]
        present = {name: value for name, value in added.items() if value is not None}
        last["attributes"], given["attributes"] = last.get("attributes", {}) | present, dict(trace.attributes)
    if case.closed:
        given["as_of"] = stored.get("as_of")
    if case.reported_outcome:
        given["reported_outcome"] = case.reported_outcome
    return stored | given | {"from_store": not adds}
