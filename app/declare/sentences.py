"""A rule in plain words, with each condition in brackets after the activity that it is about."""

from decimal import Decimal

from app.declare.conditions import ParsedConditions
from app.declare.expressions import ALWAYS, Attribute, Comparable, Comparison, Expression, Role, Window
from app.declare.templates import Template

_VERBS = {"=": "is", "!=": "is not", "<": "is under", "<=": "is at most", ">": "is over", ">=": "is at least"}


def sentence(template: Template, names: tuple[str, str], conditions: ParsedConditions) -> str:
    activation, target, window = conditions
    if template.relations:
        first = template.relations[0].activating
        remarks = {
            first: [_where(activation, "A", "")],
            1 - first: [_where(target, "T", names[first]), _when(window, names[first])],
        }
    else:
        on_both = [_where(activation, "A", ""), _when(window, "the case's start")]
        remarks = {0: on_both, 1: on_both}
    a, b = (", ".join(filter(None, remarks[each])) for each in (0, 1))
    pattern = template.sentence.replace("{a}", "{a}{on_a}", 1).replace("{b}", "{b}{on_b}", 1)
    return pattern.format(a=names[0], b=names[1], on_a=a and f" ({a})", on_b=b and f" ({b})")


def _where(expression: Expression, role: Role, other: str) -> str:
    """About the event in `role`; `other` names the event in the other one."""

    def operand(each: Attribute | tuple[Comparable, ...]) -> str:
        if isinstance(each, Attribute):
            return each.name if each.role == role else f"the {each.name} of {other}"
        values = ", ".join(_number(value) if isinstance(value, Decimal) else f"“{value}”" for value in each)
        return f"one of {values}" if each[1:] else values

    def words(part: Expression, nested: bool) -> str:
        if isinstance(part, Comparison):
            return f"{operand(part.left)} {_VERBS[part.operator]} {operand(part.right)}"
        joined = f" {part.word} ".join(words(each, nested=True) for each in part.parts)
        text = f"it is false that {joined}" if part.word == "not" else joined
        return f"[{text}]" if nested else text

    return "" if expression == ALWAYS else f"where {words(expression, nested=False)}"


def _when(window: Window | None, since: str) -> str:
    if window is None:
        return ""
    most = f"{_number(window.high)} {window.unit}{'' if window.high == 1 else 's'}"
    if not window.low:
        return f"within {most} of {since}"
    return f"{'exactly' if window.low == window.high else f'{_number(window.low)} to'} {most} from {since}"


def _number(value: Decimal) -> str:
    return f"{value:f}"
