"""Typed results as JSON."""

from typing import Any

import orjson


def to_json(result: object) -> str:
    """A named tuple becomes an object, and a number that is not finite becomes null."""
    return orjson.dumps(result, default=_fields, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _fields(record: Any) -> Any:
    return record._asdict()
