"""The workbench's Model view as one HTML file that needs no server."""

import base64
import hashlib
import html
import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

import orjson

from app.web.assets import STATIC

ENTRY = "report.js"
STYLES = ("styles/base.css", "styles/controls.css", "styles/charts.css")
RELATIVE_IMPORT = re.compile(r'(?<= from ")\.[^"]+(?=";$)', re.MULTILINE)


def render_report(card: Mapping[str, Any], rules: Sequence[Mapping[str, Any]]) -> str:
    """`card` and `rules` are what `GET /models/{name}` and its `/rules` answer."""
    modules = _modules(ENTRY, {})
    style = "".join((STATIC / name).read_text(encoding="utf-8") for name in STYLES)
    import_map = _script_json({"imports": modules})
    return Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(card["name"]),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src data: {_digest(import_map)}",
        style=style,
        import_map=import_map,
        content=_script_json({"card": dict(card), "rules": [dict(rule) for rule in rules]}),
        entry=modules[ENTRY],
    )


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module and all that it imports, as data URLs. These have no folder, so imports go by full name."""

    def include(relative: re.Match[str]) -> str:
        imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative[0]))
        _modules(imported, found)
        return imported

    if name not in found:
        source = RELATIVE_IMPORT.sub(include, (STATIC / name).read_text(encoding="utf-8"))
        found[name] = f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
    return found


def _script_json(value: object) -> str:
    """With no `<` in it, no activity name can close the script element."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode().replace("<", "\\u003c")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
