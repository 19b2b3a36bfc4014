"""Reads and writes `.decl`, the text format of RuM and Declare4Py."""

import json
import re
from collections.abc import Collection, Iterable
from itertools import groupby
from pathlib import Path

from app.declare.conditions import NO_CONDITIONS, Conditions, unquoted
from app.declare.rule import Rule
from app.declare.templates import MAX_COUNT, TEMPLATES
from app.errors import InvalidRules
from app.eventlog.decoding import decode

MAX_RULES = 20_000
MAX_LINE = 2_000
MAX_COMPARISONS = 2_000
"""In a whole file, with a window counting as one. Each costs a pass over the trace."""


def _key(template: str) -> str:
    return re.sub(r"[\s_-]", "", template).lower()


_MINERFUL_NAMES = {
    "Participation": "Existence",
    "AtMostOne": "Absence2",
    "Uniqueness": "Absence2",
    "ExactlyOne": "Exactly1",
    "Last": "End",
    **{f"AtLeast{count}": f"Existence{count}" for count in range(1, MAX_COUNT + 1)},
    **{f"AtMost{count}": f"Absence{count + 1}" for count in range(MAX_COUNT)},
}
_SPELLINGS = {_key(name): _MINERFUL_NAMES.get(name, name) for name in (*TEMPLATES, *_MINERFUL_NAMES)}
_ACTIVITY = re.compile(r"activity\s+(.+)", re.IGNORECASE)
_DATA = re.compile(r"bind\s|[^\[#]+:\s", re.IGNORECASE)
_HEAD = re.compile(r"(?:^|[:\]])[;,\s]*+([^:\[\]]*+)\[")
_END_OF_ACTIVITIES = re.compile(r"\]\s*(?=$|[|#])")
# A value may hold a hash, as in `C#` or `room #5`.
_COMMENT = re.compile(r"(?:^|(?<=\|))\s*#|\s#(?:\s|$)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')


def read_decl(path: Path, activities: Collection[str] = ()) -> list[Rule]:
    try:
        text = decode(path.read_bytes())
        if text is None:
            raise InvalidRules("it is not text; save it as UTF-8")
        return parse_decl(str(text), activities)
    except (OSError, InvalidRules) as error:
        raise InvalidRules(f"Cannot read the rules in {path}: {error}") from error


def parse_decl(text: str, activities: Collection[str] = ()) -> list[Rule]:
    """`activities` and the file's `activity` lines settle where names with commas or brackets end."""
    lines = [line.strip() for line in re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))]
    known = {*activities, *(_name(match[1]) for line in lines if (match := _ACTIVITY.fullmatch(line)))}
    rules: list[Rule] = []
    comparisons = 0
    for number, line in enumerate(lines, start=1):
        if not _says_nothing(line):
            try:
                rules.append(_rule(line, known))
                comparisons += rules[-1].conditions.parsed().size
            except InvalidRules as error:
                raise InvalidRules(f"line {number}: {error}: {line[:200]}") from None
            if len(rules) > MAX_RULES:
                raise InvalidRules(f"line {number}: there are more than {MAX_RULES:,} rules")
            if comparisons > MAX_COMPARISONS:
                raise InvalidRules(
                    f"line {number}: the conditions hold more than {MAX_COMPARISONS:,} comparisons"
                )
    return list(dict.fromkeys(rules))


def write_decl(rules: Iterable[Rule]) -> str:
    rules = list(rules)
    spelled = {activity: _spelling(activity) for rule in rules for activity in rule.activities}
    lines = [f"activity {name}" for name in spelled.values()]
    for source, group in groupby(rules, lambda rule: rule.source):
        lines += ["", f"# {source} rules"]
        for rule in group:
            names = [spelled[activity] for activity in rule.activities]
            if len(_readings(", ".join(names), len(names), spelled)) != 1:
                names = [json.dumps(activity, ensure_ascii=False) for activity in rule.activities]
            lines.append(f"{rule.template}[{', '.join(names)}]{rule.bars}")
    return "".join(f"{line}\n" for line in lines)


def _says_nothing(line: str) -> bool:
    """Comments and declarations. Conditions need none, since a value's type is plain from the value."""
    if not line or line.startswith(("#", "//")) or _ACTIVITY.fullmatch(line):
        return True
    misspelt_rule = line.partition(":")[0] in TEMPLATES or _holds_a_rule(line)
    return bool(_DATA.match(line)) and not misspelt_rule


def _holds_a_rule(text: str) -> bool:
    return any(_key(head) in _SPELLINGS for head in _HEAD.findall(text))


def _rule(line: str, known: Collection[str]) -> Rule:
    if len(line) > MAX_LINE:
        raise InvalidRules(f"a rule may have at most {MAX_LINE:,} characters")
    head, bracket, rest = line.partition("[")
    if not bracket:
        raise InvalidRules("expected a rule such as Response[Check, Pay]")
    template = _SPELLINGS.get(_key(head))
    if template is None:
        raise InvalidRules(f"unknown template {head.strip()!r} (counts go from 1 to {MAX_COUNT})")
    arity = TEMPLATES[template].arity
    end = _END_OF_ACTIVITIES.search(_masked(rest)) or _END_OF_ACTIVITIES.search(rest)
    if end is None:
        raise InvalidRules("the rule must end with ], or with conditions after a |")
    inside = rest[: end.start()]
    if _holds_a_rule(_QUOTED.sub("", inside).partition("]")[2]):
        raise InvalidRules("a line holds one rule")
    readings = _readings(inside, arity, known)
    if len(readings) != 1:
        wanted = "one activity" if arity == 1 else "two activities"
        raise InvalidRules(f'{template} takes {wanted} (put a name that holds a comma in "double quotes")')
    return Rule(template, readings[0], conditions=_conditions(template, _fields(rest[end.end() :])))


def _masked(text: str) -> str:
    """With what is quoted blanked out, so that its bars and brackets are not found."""
    return _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)


def _fields(tail: str) -> list[str]:
    """What follows each bar, up to any comment."""
    masked = _COMMENT.split(_masked(tail))[0]
    return [tail[slice(*field.span(1))].strip() for field in re.finditer(r"\|([^|]*)", masked)]


def _conditions(template: str, fields: list[str]) -> Conditions:
    if not any(fields):
        return NO_CONDITIONS
    if any(fields[3:]):
        raise InvalidRules("a rule has at most three conditions: |activation |target |time")
    activation, target, window = (*fields, "", "")[:3]
    if TEMPLATES[template].arity == 1 and not window:
        target, window = "", target
    if target and not TEMPLATES[template].relations:
        raise InvalidRules(f"{template} has no target, so it takes no condition on one")
    return Conditions(activation, target, window)


def _readings(inside: str, arity: int, known: Collection[str]) -> list[tuple[str, ...]]:
    """The ways to read the text between the brackets in which each name with a comma is quoted or known."""
    commas = (match.start() for match in re.finditer(",", inside))
    splits = [(inside,)] if arity == 1 else [(inside[:at], inside[at + 1 :]) for at in commas]

    def is_name(part: str) -> bool:
        bare = part.strip()
        return bool(_QUOTED.fullmatch(bare) or bare in known or (bare and "," not in bare))

    readings = [tuple(map(_name, parts)) for parts in splits if all(map(is_name, parts))]
    return [names for names in readings if all(name in known for name in names)] or readings


def _name(text: str) -> str:
    bare = text.strip()
    return unquoted(bare) if _QUOTED.fullmatch(bare) else bare


def _spelling(activity: str) -> str:
    """Other tools know no quotes, so only a name that would be misread gets them."""
    plain = (
        activity == activity.strip()
        and activity.isprintable()
        and not re.search(r'^$|"|\].*[|#\[]', activity)
    )
    return activity if plain else json.dumps(activity, ensure_ascii=False)
