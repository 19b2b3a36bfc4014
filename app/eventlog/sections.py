"""What all sections of a task file share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Annotated

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    model_validator,
)

Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class TimeColumn(str):
    """The name of an attribute that holds times. A log's are read as its timestamps are, into ISO 8601."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, given: object) -> object:
        if isinstance(given, dict):
            require_known_keys(given, cls.known_keys())
        return given

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


def require_known_keys(given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            close = get_close_matches(key.lower(), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"it takes {', '.join(known)}"
            raise ValueError(f"unknown key {key!r}; {hint}")
