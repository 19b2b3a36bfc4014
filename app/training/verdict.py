"""The report's verdict, bad news first. The terminal, the card and the page all show this one text."""

from collections.abc import Iterator
from typing import Any

from app.bundle.fitter import Quality
from app.formatting import share
from app.training.measures import MEASURES

SLACK = 0.03
"""How far coverage may fall short by chance alone, on a few hundred cases."""


def with_verdict(quality: Quality, caveat: str | None = None) -> dict[str, Any]:
    """`caveat` says why none of the figures can be taken at face value."""
    broken, lost = list(_broken_promises(quality)), list(_lost_comparisons(quality))
    interval = quality["outcome"]["auc_interval"]
    better_than_chance = interval[0] > 0.5 if interval else None
    failures = (
        broken and f"This model breaks its promise of {share(quality['promise'])}: {'; '.join(broken)}.",
        lost and f"The baseline does better: {'; '.join(lost)}.",
    )
    chance = _against_chance(interval)
    sentences = (*failures, chance) if better_than_chance else (chance, *failures)
    grade = "poor" if broken or not better_than_chance else "mixed" if lost or caveat else "good"
    verdict = {
        "verdict": " ".join(filter(None, (caveat, *sentences))),
        "grade": grade,
        "better_than_chance": better_than_chance,
    }
    return {**quality, "outcome": quality["outcome"] | verdict}


def _broken_promises(quality: Quality) -> Iterator[str]:
    for measure in MEASURES:
        own, _ = measure.values(quality)
        if measure.goal == "promise" and falls_short(own, quality["promise"]):
            yield f"{measure.name} is {measure.show(own)}"


def _lost_comparisons(quality: Quality) -> Iterator[str]:
    promises = (measure for measure in MEASURES if measure.goal == "promise")
    undercovered = {
        each.part for each in promises if falls_short(each.values(quality)[1], quality["promise"])
    }
    for measure in MEASURES:
        own, baseline = measure.values(quality)
        if own is None or baseline is None or measure.show(own) == measure.show(baseline):
            continue
        if measure.goal == "promise" or (measure.goal == "low_at_coverage" and measure.part in undercovered):
            continue
        if own < baseline if measure.goal == "high" else own > baseline:
            yield f"{measure.name} ({measure.show(baseline)} to the model's {measure.show(own)})"


def falls_short(coverage: float | None, promise: float) -> bool:
    return coverage is not None and round(promise - coverage, 2) > SLACK


def _against_chance(interval: list[float] | None) -> str:
    if interval is None:
        return "The cases have no running prefixes of both outcomes, so accuracy could not be measured."
    span = f"AUC between {interval[0]:.2f} and {interval[1]:.2f}"
    if interval[0] <= 0.5:
        return f"On running cases this model is no better than chance ({span}). Do not steer cases by it."
    return f"On running cases this model is better than chance ({span})."
