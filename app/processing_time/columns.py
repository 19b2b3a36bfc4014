"""Facts as the numbers that the forest splits on: one column a feature, so SHAP needs no regrouping."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from app.arrays import Floats
from app.eventlog.trace import Value, as_text
from app.networks.steps import as_number
from app.prediction.answer import Notice
from app.processing_time.facts import ACTIVITY, Facts

LARGEST = 1e30  # Trees compare in single precision.
MISSING = -2 * LARGEST


@dataclass(frozen=True)
class Column:
    name: str
    usual: bool
    """Nearly every training step had a value, so a step without one is warned about."""
    codes: dict[str, float] | None
    """For a category, how much longer than usual its steps take; None for a number."""
    unknown: float = MISSING
    """The code of a category that training saw too seldom."""

    def read(self, value: Value) -> Value:
        """The value as this column's type."""
        return as_number(self.name, value) if self.codes is None else as_text(value)

    def encode(self, value: Value | None) -> float:
        if value is None:
            return MISSING
        if self.codes is not None:
            return self.codes.get(as_text(value), self.unknown)
        return max(-LARGEST, min(as_number(self.name, value), LARGEST))


def encode(columns: Sequence[Column], steps: Sequence[Facts]) -> Floats:
    rows = [[column.encode(value) for column, value in zip(columns, facts, strict=True)] for facts in steps]
    return np.array(rows, dtype=np.float32)


def is_complete(columns: Sequence[Column], facts: Facts) -> bool:
    usual = (value for column, value in zip(columns, facts, strict=True) if column.usual)
    return None not in usual and columns[ACTIVITY].encode(facts[ACTIVITY]) != MISSING


def notices(columns: Sequence[Column], facts: Facts) -> Iterator[Notice]:
    lacking = []
    for column, value in zip(columns, facts, strict=True):
        if value is None and column.usual:
            lacking.append(column.name)
        elif value is not None and column.codes is not None and as_text(value) not in column.codes:
            code = "unknown_activity" if column is columns[ACTIVITY] else "unknown_category"
            yield Notice(code, f"Training timed too few steps whose {column.name} is {as_text(value)!r}.")
    if lacking:
        yield Notice("missing_inputs", f"The estimate is made without {', '.join(lacking)}.")
