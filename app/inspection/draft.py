"""An inspection as text. The findings are comments, so the whole is a task file."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from app.inspection.inspection import Inspection, model_name
from app.inspection.summary import Summary

CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
SHOWN_VARIANTS, SHOWN_STEPS = 5, 8


def findings_text(inspection: Inspection) -> str:
    return "\n".join(map(_comment, _findings(inspection))) + "\n"


def task_text(inspection: Inspection, log_path: Path) -> str:
    return "\n".join(_task(inspection, log_path)) + "\n"


def _findings(inspection: Inspection) -> Iterator[str]:
    summary = inspection.summary
    yield (
        f"{inspection.source.path.name}: {summary.cases:,} cases, {summary.events:,} events, "
        f"{summary.activities:,} activities, {summary.variant_count:,} variants"
    )
    if summary.first and summary.last:
        yield f"From {summary.first:%Y-%m-%d %H:%M} to {summary.last:%Y-%m-%d %H:%M} (UTC)"
    yield from _section(
        "Columns", [f"{key}: {' + '.join(names)}" for key, names in inspection.columns.items()]
    )
    yield from _section("Most frequent variants", list(_variants(summary)))
    yield from _section("Worth a look", summary.warnings)
    outcomes = [f"{c.rate:4.0%}  {', '.join(_keys(c.outcome))}" for c in inspection.outcomes]
    yield from _section("Candidate outcomes, with their share of all cases", outcomes)
    yield from _section("Under this task", inspection.findings)


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []


def _variants(summary: Summary) -> Iterator[str]:
    for variant in summary.variants[:SHOWN_VARIANTS]:
        steps, more = variant.activities[:SHOWN_STEPS], len(variant.activities) - SHOWN_STEPS
        rest = f" and {more} more" if more > 0 else ""
        yield f"{variant.cases / summary.cases:4.0%}  {' > '.join(steps)}{rest}"


def _task(inspection: Inspection, log_path: Path) -> Iterator[str]:
    source, task = inspection.source, inspection.task
    settings = source.model_dump(mode="json", exclude_defaults=True) | {"path": log_path.as_posix()}
    yield from _keys({"name": model_name(source)})
    yield "\n[log]"
    settings.pop("finished_when", None)
    yield from _keys(settings)
    if "timezone" not in settings and "timestamp" in inspection.columns:
        yield '# timezone = "Europe/Berlin"  # for times without an offset; UTC unless set'
    yield "# Check this: a case is finished once one of these occurs. Without the key, every case is."
    (finished_when,) = _keys({"finished_when": inspection.endings})
    yield finished_when if source.finished_when else _comment(finished_when)
    yield "\n[outcome]  # The undesired one. This is a guess: any candidate above can take its place."
    yield from _keys(inspection.outcomes[0].outcome) if task else ['# activity = ["..."]']
    yield "\n[features]  # Keep only what is known while a case runs."
    yield from _keys({"attributes": task.features.attributes if task else ()})
    yield from (_comment(f"Left out: {name!r} {reason}.") for name, reason in inspection.left_out.items())
    yield "\n[actions]"
    yield '# controllable = ["..."]  # the steps that advice for a running case may propose'


def _keys(values: Mapping[str, Any]) -> list[str]:
    """JSON's strings and lists are TOML's too."""
    return [_escaped(f"{key} = {json.dumps(value, ensure_ascii=False)}") for key, value in values.items()]


def _comment(line: str) -> str:
    return _escaped(f"# {line}".rstrip())


def _escaped(line: str) -> str:
    """A name from the log must neither end its line nor steer the terminal."""
    return CONTROL_CHARACTER.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
