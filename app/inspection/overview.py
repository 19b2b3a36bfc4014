"""What a log holds, as comments to stand above a task."""

from collections.abc import Iterator

from app.formatting import in_words
from app.inspection.inspection import Inspection
from app.inspection.steps import Endings, Share
from app.inspection.summary import Summary
from app.inspection.timing import Timing
from app.inspection.toml_lines import comment, row

SHOWN_VARIANTS, SHOWN_WAITS = 3, 4
RARE = 0.03


def overview_text(inspection: Inspection) -> str:
    return "\n".join(_overview(inspection)) + "\n"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _overview(inspection: Inspection) -> Iterator[str]:
    summary = inspection.summary
    yield from comment(
        f"{inspection.source.path.name}: {summary.cases:,} cases, {summary.events:,} events, "
        f"{summary.activities:,} activities, {summary.variant_count:,} variants"
    )
    if summary.first and summary.last:
        yield from comment(f"From {summary.first:%Y-%m-%d %H:%M} to {summary.last:%Y-%m-%d %H:%M} (UTC)")
    roles = (f"{key} is {' + '.join(names)}" for key, names in inspection.columns.items())
    yield from comment(f"Columns: {'; '.join(roles)}")
    yield from _section("Worth a look", _sentences(summary.warnings))
    yield from _section("Most frequent variants", _variants(summary))
    yield from _section("How cases end", _endings(inspection.endings))
    yield from _section(
        "Where the time goes: its share, and the mean time from a step to the next",
        _waits(inspection.timing),
    )
    yield from _section("Under this task", _sentences(inspection.findings))


def _section(title: str, lines: list[str]) -> list[str]:
    return ["#", f"# {title}", *lines] if lines else []


def _sentences(sentences: list[str]) -> list[str]:
    return [line for sentence in sentences for line in comment(sentence, indent="  ")]


def _share_row(share: float, text: str) -> str:
    return row(f"{percent(share):>4}  {text}")


def _variants(summary: Summary) -> list[str]:
    shown = (
        variant for variant in summary.variants[:SHOWN_VARIANTS] if variant.cases / summary.cases >= RARE
    )
    return [_share_row(variant.cases / summary.cases, " > ".join(variant.activities)) for variant in shown]


def _endings(endings: Endings) -> list[str]:
    rows = [_share_row(step.share, str(step.activity)) for step in endings.steps]
    if endings.others:
        last = ", ".join(f"{step.activity} {percent(step.share)}" for step in endings.others[:2])
        rows.append(_share_row(1 - endings.share, f"no clear ending; last at {last}"))
    return rows


def _waits(timing: Timing | None) -> list[str]:
    waits = [wait for wait in timing.waits[:SHOWN_WAITS] if wait.share >= RARE] if timing else []
    return [
        _share_row(wait.share, f"{in_words(wait.mean_seconds):>11}  {wait.activity} > {_next(wait.until)}")
        for wait in waits
    ]


def _next(step: Share) -> str:
    return str(step.activity) if step.share >= 0.5 else "various"
