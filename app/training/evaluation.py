"""A trained bundle's quality on another log."""

from typing import Any

from app.bundle.bundle import Bundle
from app.errors import InvalidLog
from app.eventlog.log import EventLog
from app.training.baseline import BASELINE, Baseline
from app.training.counterfactual_quality import assess_counterfactuals
from app.training.labels import label_log
from app.training.processing_time.quality import processing_time_quality
from app.training.progress import Progress
from app.training.quality import assess


def evaluate(bundle: Bundle, log: EventLog, progress: Progress) -> dict[str, Any]:
    """The same figures as training reports, and those of the counterfactuals."""
    labelled = label_log(bundle.task, log)
    cases = labelled.cases
    if not cases:
        raise InvalidLog(f"The log has no finished case with a known outcome.{labelled.left_out}")
    progress("Predicting", 0)
    quality = assess(bundle.predictor, Baseline.model_validate_json(bundle.files[BASELINE]), cases)
    steps = processing_time_quality(bundle.processing_time, cases) if bundle.processing_time else None
    progress("Predicting", 1)
    figures = assess_counterfactuals(bundle.explainer, cases, progress)
    measured = figures._asdict() | {"distances": figures.distances and figures.distances._asdict()}
    return {
        "cases": labelled.account(held_out=len(cases)),
        **quality,
        "processing_time": steps or None,
        "counterfactuals": {**bundle.quality["counterfactuals"], "measured": measured},
    }
