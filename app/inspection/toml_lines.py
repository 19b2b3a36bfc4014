"""Lines of TOML that fit a terminal. Whatever a log's names hold, they stay text."""

import json
import re
import textwrap
from collections.abc import Mapping

WIDTH = 100
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def literal(value: object) -> str:
    """JSON's strings and lists are TOML's too."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{literal(key)} = {literal(each)}" for key, each in value.items()) + " }"
    return _escaped(json.dumps(value, ensure_ascii=False))


def comment(text: str, indent: str = "") -> list[str]:
    hanging = f"# {indent}  " if indent else "# "
    lines = textwrap.wrap(
        _escaped(text), WIDTH, initial_indent=f"# {indent}", subsequent_indent=hanging, break_on_hyphens=False
    )
    return lines or ["#"]


def row(text: str) -> str:
    """A comment of one line, cut off if it is too long."""
    line = f"#   {_escaped(text)}"
    return line if len(line) <= WIDTH else f"{line[: WIDTH - 3]}..."


def setting(key: str, value: object, note: str = "", offered: bool = False) -> list[str]:
    """One that is only `offered` is commented out, and works once the `# ` before its lines is deleted."""
    prefix = "# " if offered else ""
    lines = [f"{key} = {literal(value)}"]
    if isinstance(value, list | tuple) and len(prefix + lines[0]) > WIDTH:
        lines = [f"{key} = [", *_packed([f"{literal(each)}," for each in value]), "]"]
    return noted([prefix + line for line in lines], note)


def noted(lines: list[str], note: str) -> list[str]:
    """The note goes at the end of the last line, or else below it."""
    if not note:
        return lines
    if len(last := f"{lines[-1]}  # {_escaped(note)}") <= WIDTH:
        return [*lines[:-1], last]
    return [*lines, *(f"#     {line}" for line in textwrap.wrap(_escaped(note), WIDTH - len("#     ")))]


def _packed(items: list[str]) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(f"# {lines[-1]} {item}") <= WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(f"  {item}")
    return lines


def _escaped(text: str) -> str:
    """A name from the log must neither end its line nor steer the terminal."""
    return CONTROL_CHARACTER.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
