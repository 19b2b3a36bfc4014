"""JSON logs. They name requests by id and never hold a payload, a case id or a key."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

from app.errors import CounterflowError

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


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
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["error"] = describe(record.exc_info[1])
        return orjson.dumps(line, default=str).decode()


def logging_config(level: str) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {name: {"level": level.upper()} for name in ("app", "uvicorn.error")},
    }
