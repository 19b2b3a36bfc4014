"""The quality report, for the terminal and as a page."""

from collections.abc import Iterator
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from app.api.cards import model_card
from app.bundle.bundle import Bundle
from app.bundle.fitter import Quality
from app.capabilities import CAPABILITIES
from app.counterfactuals.rule_cards import rule_cards
from app.formatting import number, share
from app.training.comparison import COMPARED
from app.training.measures import MEASURES, Measure
from app.training.mornings import ORDERINGS
from app.web.report import render_report

type Row = tuple[str, ...]


def write_report(path: Path, bundle: Bundle, quality: Quality) -> None:
    page = render_report({**model_card(bundle, CAPABILITIES), "quality": quality}, rule_cards(bundle))
    path.write_text(page, encoding="utf-8")


def print_quality(quality: Quality) -> None:
    # Names come from the user's log, so none may be read as markup.
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(*_account(quality), sep="\n", soft_wrap=True)
    title = "Held-out cases" if quality["cases"]["held_out"] else "This log's cases"
    console.print(_table((title, "Model", "Baseline"), _headline(quality)))
    console.print("By prefix length, with the baseline's figures in brackets:")
    header = "Length", "Prefixes", "AUC", "Covers\nundesired", "Covers\ndesired", "Abstains"
    console.print(_table(header, map(_band, quality["outcome"]["by_prefix_length"])))
    lines = (line for capability in CAPABILITIES for line in capability.load_fitter().describe(quality))
    console.print(quality["baseline"], *lines, sep="\n", soft_wrap=True)
    console.print(quality["outcome"]["verdict"], style="bold", soft_wrap=True)
    if mornings := quality.get("mornings"):
        _print_mornings(console, mornings)
    if comparison := quality.get("comparison"):
        _print_comparison(console, comparison)


def _print_mornings(console: Console, mornings: Quality) -> None:
    console.print()
    if mornings["days"]:
        top = mornings["top"]
        rows = (
            (ORDERINGS[key].capitalize(), f"{mean:.2f}", share(mean / top))
            for key, mean in mornings["mean"].items()
        )
        console.print(_table((f"Each morning's top {top}", "Ended badly", "Share"), rows))
    console.print(mornings["summary"], soft_wrap=True)


def _print_comparison(console: Console, comparison: Quality) -> None:
    this, other = (f"{comparison[key]['name']} {comparison[key]['version']}" for key in ("model", "against"))
    console.print(f"\nThis model is {this}; the other is {other}.", soft_wrap=True)
    if comparison["measures"]:
        title = f"On the same {comparison['cases']:,} cases"
        header = title, "This", "Other", "This less other\n(95% interval)"
        console.print(_table(header, map(_compared, comparison["measures"])))
    console.print(comparison["verdict"], style="bold", soft_wrap=True)


def _compared(figures: Quality) -> Row:
    measure = COMPARED[figures["key"]]

    def signed(value: float) -> str:
        return f"{'-' if value < 0 else '+'}{measure.show(abs(value))}"

    values = map(measure.show, (figures["model"], figures["against"]))
    return _label(measure), *values, " to ".join(map(signed, figures["interval"]))


def _label(measure: Measure) -> str:
    return (
        measure.name[0].upper() + measure.name[1:] + (" (lower is better)" if measure.goal == "low" else "")
    )


def _account(quality: Quality) -> Iterator[str]:
    cases = quality["cases"]
    yield f"Used {cases['used']:,} of {cases['read']:,} cases; {cases['undesired']:,} ended undesired."
    yield from (f"  Dropped {count:,}: {reason}." for reason, count in cases["dropped"].items())
    yield from (f"  Note: {note}" for note in cases["notes"])
    if "evaluated" not in quality:
        yield f"The figures are for the latest {cases['held_out']:,}, from a fit that left them out."


def _headline(quality: Quality) -> Iterator[Row]:
    promised = f" (promised: {share(quality['promise'])})"
    for measure in MEASURES:
        if quality[measure.part]:
            label = _label(measure) + (promised if measure.goal == "promise" else "")
            yield label, *map(measure.show, measure.values(quality))


def _band(band: Quality) -> Row:
    shown = {"auc": number, "coverage_undesired": share, "coverage_desired": share, "abstain": share}
    cells = (f"{show(band[key])} ({show(band[f'baseline_{key}'])})" for key, show in shown.items())
    return band["band"], f"{band['n']:,}", *cells


def _table(header: Row, rows: Iterator[Row]) -> Table:
    table = Table(*header, box=box.SIMPLE_HEAD, collapse_padding=True)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*row)
    return table
