"""Every error as an RFC 9457 problem document. This is the one place where errors meet statuses."""

import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from itertools import islice
from typing import Any, NotRequired, TypedDict

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from app.api.validation import Fault, faults
from app.errors import CounterflowError, IdempotencyConflict, InvalidRequest, NotFound, Unavailable
from app.service.serialise import to_json

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
STATUSES = {NotFound: 404, IdempotencyConflict: 409, Unavailable: 503}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
MOST_FAULTS = 10
LONGEST_DETAIL = 2000


class Problem(TypedDict):
    type: str
    title: str
    status: int
    code: str
    detail: str
    errors: NotRequired[list[Fault]]


class Refusal(Exception):
    """A request that HTTP itself turns away."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


ERRORS = (Refusal, CounterflowError, RequestValidationError, HTTPException)


def problem_for(error: Exception) -> Problem:
    match error:
        case Refusal():
            return _problem(error.status, error.code, str(error))
        case CounterflowError():
            status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 422)
            return _problem(status, error.code, str(error))
        case ValidationError():
            return _invalid(error.errors(include_url=False, include_input=False, include_context=False))
        case RequestValidationError():
            return _invalid([{**fault, "loc": fault["loc"][1:]} for fault in error.errors()])
        case HTTPException():
            return _problem(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail)
    log.error("A request failed", exc_info=error)
    return _problem(500, "internal_error", "The server failed; its log has more under this X-Request-Id")


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    status = problem["status"]
    return Response(to_json(problem), status, headers or HEADERS.get(status), MEDIA_TYPE)


async def handle_error(_: Request, error: Exception) -> Response:
    return problem_response(problem_for(error), error.headers if isinstance(error, HTTPException) else None)


def _problem(status: int, code: str, detail: str) -> Problem:
    title = HTTPStatus(status).phrase
    return {
        "type": "about:blank",
        "title": title,
        "status": status,
        "code": code,
        "detail": detail[:LONGEST_DETAIL],
    }


def _invalid(errors: Sequence[Mapping[str, Any]]) -> Problem:
    first = list(islice(faults(errors), MOST_FAULTS))
    detail = "; ".join(f"{fault['field']}: {fault['message']}" for fault in first)
    problem = _problem(422, InvalidRequest.code, detail)
    problem["errors"] = first
    return problem
