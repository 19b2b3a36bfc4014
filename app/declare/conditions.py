"""Parses the data and time conditions of RuM and Declare4Py. Nothing in them is run as code."""

import json
import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from app.declare.expressions import (
    ALWAYS,
    Attribute,
    Comparable,
    Comparison,
    Expression,
    Junction,
    Window,
    comparable,
    comparisons,
    roles,
)
from app.errors import InvalidRules
from app.units import DAY, HOUR, MINUTE

MAX_NESTING = 20

# A bare word is no keyword and no attribute, so that a forgotten `and` is refused and not read as a value.
_GRAMMAR = r"""
?start: any_of
?any_of: all_of (_OR all_of)*
?all_of: term (_AND term)*
?term: _OPEN any_of _CLOSE
     | _NOT term                              -> negation
     | attribute SIGN (attribute | word)      -> comparison
     | attribute _IS (attribute | text)       -> equal
     | attribute _IS _NOT (attribute | text)  -> unequal
     | attribute _IN _list                    -> equal
     | attribute _NOT _IN _list               -> unequal
     | PAIRED text                            -> paired
_list: _OPEN text ("," text)* _CLOSE
attribute: ROLE (NAME | quoted)
?word: quoted | WORD -> words
?text: quoted | WORD+ -> words
quoted: QUOTED

_OPEN: "("
_CLOSE: ")"
_AND: /and(?![^\s(])/i
_OR: /or(?![^\s(])/i
_NOT: /not(?![^\s(])/i
_IS: /is(?![^\s"])/i
_IN: /in(?![^\s(])/i
PAIRED: /(same|different)(?=\s)/i
ROLE: /[AT]\.(?=\S)/i
SIGN: /[<>!=]=|[<>=]/
NAME: /[^\s(),"<>=!|+*]+/
WORD: /(?![ABT]\.|(and|or|not|is|&&)(?![^\s(]))[^\s(),"<>=!|]+/i
QUOTED: /"(?:[^"\\]|\\.)*"/
%ignore /\s+/
"""
_UNITS = {"s": ("second", 1), "m": ("minute", MINUTE), "h": ("hour", HOUR), "d": ("day", DAY)}
_AMOUNT = r"([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*,\s*"
_WINDOW = re.compile(f"{_AMOUNT}{_AMOUNT}([smhdSMHD])")


class ParsedConditions(NamedTuple):
    activation: Expression
    target: Expression
    window: Window | None

    @property
    def comparisons(self) -> list[Comparison]:
        return [*comparisons(self.activation), *comparisons(self.target)]

    @property
    def size(self) -> int:
        return len(self.comparisons) + (self.window is not None)


class Conditions(NamedTuple):
    """As they were written, which is how they are stored and exported."""

    activation: str = ""
    target: str = ""
    window: str = ""

    def parsed(self) -> ParsedConditions:
        return _parse(self)


NO_CONDITIONS = Conditions()


@lru_cache(maxsize=2_048)
def _parse(conditions: Conditions) -> ParsedConditions:
    activation = parse_expression(conditions.activation)
    if "T" in roles(activation):
        raise InvalidRules(
            "the first condition is about the activation (A.) alone; move the rest to the second"
        )
    return ParsedConditions(activation, parse_expression(conditions.target), _window(conditions.window))


def parse_expression(text: str) -> Expression:
    if not text:
        return ALWAYS
    try:
        expression: Expression = _parser().parse(text)  # type: ignore[assignment]
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        where = "its end" if token == "" else repr(text[error.pos_in_stream :][:30])
        raise InvalidRules(
            f'a condition is not understood at {where} (write such as A.amount > 5 and T.team is "R and D")'
        ) from None
    _require_shallow(expression, MAX_NESTING)
    return expression


def _require_shallow(expression: Expression, levels: int) -> None:
    if isinstance(expression, Junction):
        if not levels:
            raise InvalidRules(f"a condition may nest and, or and not at most {MAX_NESTING} deep")
        for part in expression.parts:
            _require_shallow(part, levels - 1)


def _window(text: str) -> Window | None:
    if not text:
        return None
    match = _WINDOW.fullmatch(text)
    if match is None or Decimal(match[1]) > Decimal(match[2]):
        raise InvalidRules("a time condition is the least time, the most, and s, m, h or d, such as 0,3,d")
    return Window(Decimal(match[1]), Decimal(match[2]), *_UNITS[match[3].lower()])


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


@v_args(inline=True)
class _Builder(Transformer[Token, Expression]):
    def any_of(self, *parts: Expression) -> Expression:
        return Junction("or", parts)

    def all_of(self, *parts: Expression) -> Expression:
        return Junction("and", parts)

    def negation(self, part: Expression) -> Expression:
        return Junction("not", (part,))

    def comparison(self, left: Attribute, sign: str, right: Attribute | str) -> Expression:
        if sign[0] in "<>" and isinstance(right, str) and isinstance(comparable(right), str):
            raise InvalidRules(f"{sign} compares numbers, and {right!r} is not one")
        return Comparison(left, "=" if sign == "==" else str(sign), _operand(right))

    def equal(self, left: Attribute, *right: Attribute | str) -> Expression:
        return Comparison(left, "=", _operand(*right))

    def unequal(self, left: Attribute, *right: Attribute | str) -> Expression:
        return Comparison(left, "!=", _operand(*right))

    def paired(self, word: str, name: str) -> Expression:
        return Comparison(Attribute("T", name), "=" if word.lower() == "same" else "!=", Attribute("A", name))

    def attribute(self, role: str, name: str) -> Attribute:
        return Attribute("A" if role[0] in "Aa" else "T", str(name))

    def words(self, *words: str) -> str:
        return " ".join(words)

    def quoted(self, text: str) -> str:
        return unquoted(text)


def _operand(*given: Attribute | str) -> Attribute | tuple[Comparable, ...]:
    if isinstance(given[0], Attribute):
        return given[0]
    return tuple(comparable(str(value)) for value in given)


def unquoted(text: str) -> str:
    """Quotes are JSON's, but a backslash that escapes nothing stays, as does half a surrogate pair."""
    try:
        return str(json.loads(text)).encode().decode()
    except ValueError:
        return text[1:-1]
