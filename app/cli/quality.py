"""The quality report, for the terminal and as a page."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from app.bundle.bundle import Bundle
from app.service.cards import model_card, rule_cards
from app.units import DAY, HOUR, MINUTE
from app.web.report import render_report

Figures = Mapping[str, Any]
Row = tuple[str, ...]
UNITS = {"d": DAY, "h": HOUR, "min": MINUTE, "s": 1}


def write_report(path: Path, bundle: Bundle, quality: Figures) -> None:
    page = render_report({**model_card(bundle), "quality": quality}, rule_cards(bundle))
    path.write_text(page, encoding="utf-8")


def print_quality(quality: Figures) -> None:
    # Names come from the user's log, so none may be read as markup.
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(*_account(quality["cases"]), sep="\n", soft_wrap=True)
    console.print(_table(("Held-out cases", "Model", "Baseline"), _headline(quality)))
    header = "Prefix length", "Prefixes", "AUC", "Baseline", "Covers undesired", "Covers desired", "Abstains"
    console.print(_table(header, map(_band, quality["outcome"]["by_prefix_length"])))
    console.print(
        quality["baseline"], *_counterfactuals(quality["counterfactuals"]), sep="\n", soft_wrap=True
    )
    console.print(quality["outcome"]["verdict"], style="bold", soft_wrap=True)


def _account(cases: Figures) -> Iterator[str]:
    yield f"Used {cases['used']:,} of {cases['read']:,} cases; {cases['undesired']:,} ended undesired."
    yield from (f"  Dropped {count:,}: {reason}." for reason, count in cases["dropped"].items())
    yield from (f"  Note: {note}" for note in cases["notes"])
    if cases["held_out"] < cases["used"]:
        yield f"The figures are for the latest {cases['held_out']:,}, from a fit that left them out."


def _headline(quality: Figures) -> Iterator[Row]:
    outcome, promise = quality["outcome"], _share(quality["promise"])
    for label, key, show in (
        ("AUC on running cases", "auc", _number),
        ("Calibration and sharpness (Brier; lower is better)", "brier", _number),
        (f"Coverage of undesired endings (promised: {promise})", "coverage_undesired", _share),
        ("Coverage of desired endings", "coverage_desired", _share),
        ("Abstains", "abstain", _share),
        ("on_track answers that ended badly", "on_track_ended_badly", _share),
    ):
        yield label, show(outcome[key]), show(outcome[f"baseline_{key}"])
    if time := quality["remaining_time"]:
        for label, key, show in (
            ("error", "mae", _span),
            ("coverage", "coverage", _share),
            ("width", "width", _span),
        ):
            yield f"Remaining time: {label}", show(time[key]), show(time[f"baseline_{key}"])
    if step := quality["processing_time"]:
        for label, key, show in (("coverage", "coverage", _share), ("width", "width_seconds", _span)):
            yield f"Processing time: {label}", show(step[key]), show(step.get("baseline", {}).get(key))


def _band(band: Figures) -> Row:
    shares = (_share(band[key]) for key in ("coverage_undesired", "coverage_desired", "abstain"))
    return band["band"], f"{band['n']:,}", _number(band["auc"]), _number(band["baseline_auc"]), *shares


def _counterfactuals(figures: Figures) -> Iterator[str]:
    rules = ", ".join(f"{count} {source}" for source, count in figures["rules"].items())
    yield f"Rules: {rules or 'none'}."
    vae = figures["vae"]
    yield (
        f"The VAE reconstructs {_share(vae['exact_reconstruction'])} of held-out variants exactly, and is "
        f"off by {vae['mean_edit_distance']:.2f} of {vae['mean_length']:.1f} events on average."
    )
    yield from (f"Note: {note}" for note in figures["notes"])
    if measured := figures.get("measured"):
        yield "Counterfactuals for undesired cases that the model predicts undesired:"
        flat = {**measured, **(measured["distances"] or {})}
        for name, value in flat.items():
            if isinstance(value, int | float):
                yield f"  {name.replace('_', ' ')}: {value:.3g}"


def _table(header: Row, rows: Iterator[Row]) -> Table:
    table = Table(*header, box=box.SIMPLE_HEAD)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*row)
    return table


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"


def _span(value: float | None) -> str:
    if value is None:
        return "-"
    unit = next((unit for unit, seconds in UNITS.items() if value >= seconds), "s")
    return f"{value / UNITS[unit]:.1f} {unit}"
