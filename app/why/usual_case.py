"""The usual case, with which `why` compares a trace."""

from typing import Self

from pydantic import TypeAdapter
from pydantic.dataclasses import dataclass

from app.bundle.parts import Part, Parts

USUAL_CASE = "usual_case.json"


@dataclass(frozen=True)
class UsualCase(Part):
    attributes: dict[str, float | str]
    """A number's median, or a category that most cases have. Others are compared with not knowing them."""
    steps: dict[str, int]
    """How often nearly every case takes an activity. Only a step beyond that can be a factor."""

    @classmethod
    def load(cls, parts: Parts) -> Self:
        """A bundle without one compares with knowing nothing."""
        stored = parts.files.get(USUAL_CASE)
        return TypeAdapter(cls).validate_json(stored) if stored else cls({}, {})
