"""Where a recomputed answer departs from the recorded one."""

import math
from collections.abc import Iterator
from typing import Any

from app.service.serialise import to_json

RELATIVE, ABSOLUTE = 1e-4, 1e-5
"""Another processor rounds differently, and so does a trace that shared its batch with others."""
LONGEST_VALUE = 80


def differences(recorded: Any, recomputed: Any, place: str = "") -> Iterator[str]:
    """A line for each. Keys that a later release has added are no part of what was recorded."""
    match recorded, recomputed:
        case dict(), dict():
            for key in recorded:
                inner = f"{place}.{key}".removeprefix(".")
                if key not in recomputed:
                    yield f"{inner}: recorded {_shown(recorded[key])}, and now absent"
                elif key != "request_id":
                    yield from differences(recorded[key], recomputed[key], inner)
        case list(), list():
            if len(recorded) != len(recomputed):
                yield f"{place}: recorded {len(recorded)} items, recomputed {len(recomputed)}"
            for index, (then, now) in enumerate(zip(recorded, recomputed, strict=False)):
                yield from differences(then, now, f"{place}[{index}]")
        case float(), float() if _is_close(recorded, recomputed):
            pass
        case _ if recorded != recomputed:
            yield f"{place}: recorded {_shown(recorded)}, recomputed {_shown(recomputed)}"


def _is_close(one: float, other: float) -> bool:
    # Times are rounded to whole seconds, which turns the least difference into 1.
    are_seconds = one.is_integer() and other.is_integer() and min(one, other) > 100
    return math.isclose(one, other, rel_tol=RELATIVE, abs_tol=1 if are_seconds else ABSOLUTE)


def _shown(value: object) -> str:
    text = to_json(value)
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}..."
