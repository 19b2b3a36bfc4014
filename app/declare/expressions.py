"""What a rule's conditions say, once parsed."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from app.eventlog.trace import Value, as_text

Role = Literal["A", "T"]
"""The activation or the target."""
ROLES: tuple[Role, Role] = ("A", "T")
Comparable = Decimal | str
NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")


def comparable(value: Value) -> Comparable:
    """5, 5.0 and "5" are one number. Decimals keep long ids apart, and a code such as 007 stays text."""
    text = as_text(value)
    return Decimal(text) if NUMBER.fullmatch(text) else text


class Attribute(NamedTuple):
    role: Role
    name: str


class Comparison(NamedTuple):
    left: Attribute
    operator: str
    """One of = != < <= > >="""
    right: Attribute | tuple[Comparable, ...]
    """Several values are a list: `=` asks for one of them, and `!=` for none."""

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return (self.left, self.right) if isinstance(self.right, Attribute) else (self.left,)


class Junction(NamedTuple):
    word: Literal["and", "or", "not"]
    parts: tuple[Expression, ...]


Expression = Comparison | Junction
ALWAYS = Junction("and", ())


class Window(NamedTuple):
    """From `low` to `high` units apart, both included."""

    low: Decimal
    high: Decimal
    unit: str
    unit_seconds: int

    @property
    def seconds(self) -> tuple[float, float]:
        return float(self.low * self.unit_seconds), float(self.high * self.unit_seconds)


def comparisons(expression: Expression) -> Iterator[Comparison]:
    if isinstance(expression, Comparison):
        yield expression
    else:
        for part in expression.parts:
            yield from comparisons(part)


def roles(expression: Expression) -> set[Role]:
    return {attribute.role for each in comparisons(expression) for attribute in each.attributes}


def conjuncts(expression: Expression) -> list[Expression]:
    """The parts that must all hold."""
    if isinstance(expression, Junction) and expression.word == "and":
        return [each for part in expression.parts for each in conjuncts(part)]
    return [expression]
