"""Which kind of outcome an [outcome] section is, going by its keys."""

from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, SerializationInfo

from app.eventlog.outcomes.activity import ActivityOutcome
from app.eventlog.outcomes.attribute import AttributeOutcome
from app.eventlog.outcomes.due_time import DueTime
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.time_limit import TimeLimit
from app.eventlog.sections import require_known_keys

KINDS: dict[str, type[Outcome]] = {
    "activity": ActivityOutcome,
    "attribute": AttributeOutcome,
    "longer_than": TimeLimit,
    "due": DueTime,
}
BLANK: dict[str, Any] = {"activity": [], "attribute": None, "equals": None, "longer_than": None}
"""A model's card has these keys whatever its kind."""


def read_outcome(section: object) -> Outcome:
    if isinstance(section, Outcome):
        return section
    if not isinstance(section, dict):
        raise ValueError("must be a table")
    require_known_keys(section, dict.fromkeys(key for kind in KINDS.values() for key in kind.known_keys()))
    given = {key: value for key, value in section.items() if value not in (None, [])}
    if len(chosen := [key for key in KINDS if key in given]) != 1:
        *others, last = KINDS
        raise ValueError(f"give exactly one of {', '.join(others)} and {last}")
    kind = KINDS[chosen[0]]
    if stray := [key for key in given if key not in kind.known_keys()]:
        raise ValueError(f"{stray[0]} does not go with {chosen[0]}")
    return kind.model_validate(given)


def _written(outcome: Outcome, info: SerializationInfo) -> dict[str, Any]:
    return BLANK | outcome.model_dump(mode=info.mode, exclude_defaults=True)


AnyOutcome = Annotated[Outcome, BeforeValidator(read_outcome), PlainSerializer(_written)]
