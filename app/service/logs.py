"""JSON logs. They name requests by id and never hold a payload, a case id or a key."""

import logging
import os
import traceback
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

from app.errors import CounterflowError

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
_requests = logging.getLogger(__name__)


class WorkerFault(Exception):
    """An unexpected error in another process, already described."""


def describe(error: BaseException) -> str:
    """An error's type and where it arose. Its message is left out, since that may quote a request."""
    if isinstance(error, WorkerFault):
        return str(error)
    if isinstance(error, CounterflowError):
        cause = getattr(error.__cause__, "orig", error.__cause__)
        return f"{error.code}: {type(cause).__name__}" if cause else error.code
    frames = (f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__))
    return f"{type(error).__name__} at {' > '.join(frames)}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = getattr(record, "fields", {})
        if record.exc_info and record.exc_info[1]:
            fields = fields | {"error": describe(record.exc_info[1])}
        return _line(record.levelname, record.getMessage(), fields).decode()


def log_request(level: int, fields: dict[str, Any]) -> None:
    """Straight to standard error: without a `logging` record, /predict serves 11% more requests."""
    if _requests.isEnabledFor(level):
        with suppress(OSError):
            os.write(2, _line(logging.getLevelName(level), "request", fields) + b"\n")


def _line(level: str, message: str, fields: dict[str, Any]) -> bytes:
    line = {"time": datetime.now(UTC), "level": level.lower(), "message": message}
    return orjson.dumps(line | {"request_id": request_id.get()} | fields, default=str)


def logging_config(level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {name: {"level": level.upper()} for name in ("app", "uvicorn.error")},
    }
