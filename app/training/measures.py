"""The measures of the quality report: their names, how each is written, and which way is better."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from app.bundle.fitter import Quality
from app.formatting import number, share, span


class Measure(NamedTuple):
    name: str
    part: str
    key: str
    show: Callable[[float | None], str]
    goal: Literal["high", "low", "promise", "low_at_coverage"]
    """The last can be bought by covering less, so it compares only with a baseline that keeps the promise."""

    def values(self, quality: Quality) -> tuple[float | None, float | None]:
        """The model's and the baseline's."""
        figures = quality[self.part] or {}
        baseline = figures.get(f"baseline_{self.key}", figures.get("baseline", {}).get(self.key))
        return figures.get(self.key), baseline


MEASURES = (
    Measure("AUC on running cases", "outcome", "auc", number, "high"),
    Measure("Brier score", "outcome", "brier", number, "low"),
    Measure("coverage of undesired endings", "outcome", "coverage_undesired", share, "promise"),
    Measure("coverage of desired endings", "outcome", "coverage_desired", share, "promise"),
    Measure("abstentions", "outcome", "abstain", share, "low_at_coverage"),
    Measure("on track, yet ended badly", "outcome", "on_track_ended_badly", share, "low_at_coverage"),
    Measure("error of remaining time", "remaining_time", "mae", span, "low"),
    Measure("coverage of remaining time", "remaining_time", "coverage", share, "promise"),
    Measure("width of remaining time", "remaining_time", "width", span, "low_at_coverage"),
    Measure("error of processing time", "processing_time", "mae_seconds", span, "low"),
    Measure("coverage of processing time", "processing_time", "coverage", share, "promise"),
    Measure("width of processing time", "processing_time", "width_seconds", span, "low_at_coverage"),
)
