"""The values that requests are made of, read as leniently as is safe."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from operator import attrgetter
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import core_schema as core

from app.api import limits
from app.api.validation import or_else
from app.eventlog.trace import PADDING, Value, as_text
from app.units import DAY, HOUR, MINUTE, WEEK, YEARS

LARGEST_EXACT = 2**53
ISO_DATE = re.compile(r"\d{4}-?\d\d-?\d\d($|[Tt ])")
ZONE_AFTER_OFFSET = re.compile(r"(Z|[+-]\d\d:\d\d)\[[\w/+-]+\]$")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
UNITS = {"ms": 0.001, "s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": WEEK}
DURATION = TypeAdapter(timedelta)


class Schema(BaseModel):
    """A misspelt option is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, given: Any) -> Any:
        """Engines write null for a variable that has no value."""
        if type(given) is not dict or None not in given.values():
            return given
        return {
            key: value for key, value in given.items() if value is not None or key not in cls.model_fields
        }


def seconds(moment: datetime, zone: tzinfo) -> float:
    """Since the epoch; a time without an offset is in `zone`."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def all_seconds(moments: list[Any], zone: tzinfo) -> list[float | None]:
    if not any(moments):
        return moments
    if all(moments) and all(map(attrgetter("tzinfo"), moments)):
        return list(map(datetime.timestamp, moments))
    return [moment and seconds(moment, zone) for moment in moments]


def legible_case_id(value: Any) -> str | None:
    try:
        return _case_id(value)
    except ValueError:
        return None


def _text(value: Any) -> str:
    if type(value) is str:
        if len(value) > limits.NAME_LENGTH:
            raise ValueError(f"must have at most {limits.NAME_LENGTH:,} characters")
        return value.strip(PADDING)
    if type(value) is int:
        return str(value)
    if type(value) is float and abs(value) <= LARGEST_EXACT:
        return as_text(value)
    raise ValueError("must be text")


def _optional_text(value: Any) -> str | None:
    return None if value is None else _text(value) or None


def _name(value: Any) -> str:
    if not (text := _text(value)):
        raise ValueError("must not be empty")
    return text


def _case_id(value: Any) -> str:
    text = _name(value)
    if len(text) > limits.CASE_ID_LENGTH or CONTROL_CHARACTER.search(text):
        raise ValueError(f"must have at most {limits.CASE_ID_LENGTH} characters, and no control characters")
    return text


def _moment(value: Any) -> datetime:
    """Numbers are refused: 46083.375 could be Excel's days, and 20260302 a date or seconds since 1970."""
    if type(value) is str and ISO_DATE.match(value):
        if value.endswith("]"):  # Java writes +01:00[Europe/Berlin].
            value = ZONE_AFTER_OFFSET.sub(r"\1", value)
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            pass
        else:
            if moment.year in YEARS:
                return moment
            raise ValueError(f"must lie in the years {YEARS[0]} to {YEARS[-1]}")
    raise ValueError("must be an ISO 8601 time in quotes, such as 2026-03-27T09:10:00+01:00")


def _attributes(given: Any) -> dict[str, Value]:
    """A null or empty value is a blank, as in a log."""
    if given is None:
        return {}
    if type(given) is not dict:
        raise ValueError("must be an object")
    if len(given) > limits.ATTRIBUTES:
        raise ValueError(f"may hold at most {limits.ATTRIBUTES:,} attributes")
    if any(len(name) > limits.NAME_LENGTH for name in given):
        raise ValueError(f"a name may have at most {limits.NAME_LENGTH:,} characters")
    values: dict[str, Value] = {}
    for name, value in given.items():
        if type(value) is int:
            values[name] = float(value) if abs(value) <= LARGEST_EXACT else str(value)
        elif type(value) is list or type(value) is dict:
            raise ValueError(f"{name[:100]!r} must be text, a number or a boolean")
        elif type(value) is str:
            if text := value.strip(PADDING):
                values[name] = text
        elif value is not None:
            values[name] = value
    return values


def query_time(text: str) -> float:
    if re.fullmatch(r"0|\d{11,13}", text):
        return int(text) / 1000
    with suppress(ValueError):
        # An offset's plus sign arrives as a space unless the client has escaped it.
        return seconds(_moment(re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", text)), UTC)
    raise ValueError("must be an ISO 8601 time or epoch milliseconds")


def _step(text: str) -> float:
    short = re.fullmatch(r"(\d{1,12}(?:\.\d+)?)(ms|[smhdw])?", text)
    with suppress(ValueError):
        step = (
            float(short[1]) * UNITS[short[2] or "s"]
            if short
            else DURATION.validate_python(text).total_seconds()
        )
        if 0 < step < 1e9:
            return step
    raise ValueError("must be seconds, or a duration such as 15m, 1h, 1d or PT1H")


_UNPADDED = core.str_schema(
    strict=True, max_length=limits.NAME_LENGTH, pattern=f"(?s)^[^{PADDING}](.*[^{PADDING}])?$"
)
_EXACT = core.float_schema(strict=True, gt=-LARGEST_EXACT, lt=LARGEST_EXACT)
_VALUE = core.union_schema([_UNPADDED, _EXACT, core.bool_schema(strict=True)], mode="left_to_right")
_PLAIN_ATTRIBUTES = core.dict_schema(
    core.str_schema(max_length=limits.NAME_LENGTH),
    _VALUE,
    max_length=limits.ATTRIBUTES,
    strict=True,
    fail_fast=True,
)
_PLAIN_TIME = core.no_info_after_validator_function(
    datetime.fromisoformat, core.str_schema(strict=True, pattern=r"^20[0-9]{2}-[0-9]{2}-[0-9]{2}[T ]")
)

TEXT = {"type": ["string", "number"], "minLength": 1}
OptionalText = Annotated[
    str | None,
    or_else(_UNPADDED, _optional_text),
    WithJsonSchema({"anyOf": [{"type": ["string", "number"]}, {"type": "null"}]}),
]
Name = Annotated[str, or_else(_UNPADDED, _name), WithJsonSchema(TEXT)]
CaseId = Annotated[str, PlainValidator(_case_id), WithJsonSchema(TEXT | {"maxLength": limits.CASE_ID_LENGTH})]
Moment = Annotated[
    datetime, or_else(_PLAIN_TIME, _moment), WithJsonSchema({"type": "string", "format": "date-time"})
]
Attributes = Annotated[
    dict[str, Value],
    or_else(_PLAIN_ATTRIBUTES, _attributes),
    WithJsonSchema(TypeAdapter(dict[str, Value | None] | None).json_schema()),
]
Coverage = Annotated[float, Field(gt=0, lt=1, strict=True, description="Sets every interval and set.")]
QueryTime = Annotated[float, PlainValidator(query_time), WithJsonSchema({"type": "string"})]
Step = Annotated[float, PlainValidator(_step), WithJsonSchema({"type": "string"})]


class CaseIn(Schema):
    model: Annotated[str, Field(pattern=r"^[^\x00]*$")] | None = None
    case_id: CaseId
