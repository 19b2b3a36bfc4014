"""A trained bundle's quality on another log."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from app.bundle.bundle import Bundle
from app.bundle.fingerprints import FINGERPRINTS, seen_in_training
from app.capabilities import CAPABILITIES
from app.errors import InvalidLog
from app.eventlog.cutoff import shown
from app.eventlog.log import EventLog
from app.eventlog.reading import read_like
from app.labels.labelling import Labelled, label_log
from app.prediction.predictor import Predictor
from app.progress import Progress
from app.training.comparison import compare, require_comparable
from app.training.mornings import replay_mornings
from app.training.verdict import with_verdict

ALL_LEARNED = "The model learned from these very cases, so the figures flatter it."
MAYBE_LEARNED = "This bundle does not record its training cases; any that this log holds flatter the figures."


def read_for(bundle: Bundle, path: Path, against: Bundle | None = None) -> EventLog:
    """The log as the bundle's own was read, with the attributes of both models."""
    bundles = [bundle]
    if against:
        require_comparable(bundle, against)
        bundles.append(against)
    task = bundle.task
    label = [task.outcome.label_column] if task.outcome.label_column else []
    features = dict.fromkeys(name for each in bundles for name in each.task.columns if name not in label)
    encodings = [each.part(Predictor).encoding for each in bundles]
    categories = [name for encoding in encodings for name in encoding.categories]
    return read_like(task.log, path, label, list(features), categories, known=encodings[0].activities)


def evaluate(
    bundle: Bundle,
    log: EventLog,
    log_name: str,
    progress: Progress,
    since: datetime | None = None,
    against: Bundle | None = None,
    top: int = 20,
) -> dict[str, Any]:
    """The same figures as training reports, those of the counterfactuals, and the replayed mornings."""
    bundles = {"model": bundle} | ({"against": against} if against else {})
    labelled = label_log(bundle.task, log)
    if since:
        labelled = _started_since(labelled, since)
    if not labelled.cases:
        raise InvalidLog(f"The log has no case with a known outcome to judge.{labelled.left_out}")
    labelled, caveat = _without_training_cases(list(bundles.values()), labelled)
    cases = labelled.cases
    quality: dict[str, Any] = {
        "evaluated": {"log": log_name, "at": datetime.now(UTC).isoformat(timespec="seconds")},
        "cases": labelled.account(held_out=0 if caveat else len(cases)),
    }
    for capability in CAPABILITIES:
        quality |= capability.load_fitter().evaluate(bundle, cases, progress)
    progress("Replaying the mornings", 0)
    predictors = {key: each.part(Predictor) for key, each in bundles.items()}
    quality["mornings"] = replay_mornings(bundle.task, predictors, cases, top)
    progress("Replaying the mornings", 1)
    quality = with_verdict(quality, caveat)
    if against:
        is_poor = quality["outcome"]["grade"] == "poor"
        quality["comparison"] = compare(bundle, against, cases, is_poor)
    return quality


def _started_since(labelled: Labelled, since: datetime) -> Labelled:
    if not all(case.trace.timed for case in labelled.cases):
        raise InvalidLog("--since needs timestamps, and the log has none")
    later = [case for case in labelled.cases if case.started_at >= since.timestamp()]
    return labelled.keeping(later, f"started before {shown(since)}")


def _without_training_cases(bundles: Sequence[Bundle], labelled: Labelled) -> tuple[Labelled, str | None]:
    """The cases to measure on, and why they cannot be called held out for the first bundle, if so."""
    traces = [case.trace for case in labelled.cases]
    learned = np.any([seen_in_training(traces, each.files) for each in bundles], axis=0)
    if not learned.all():
        unseen = labelled.keeping(list(compress(labelled.cases, ~learned)), "seen in training")
        return unseen, None if FINGERPRINTS in bundles[0].files else MAYBE_LEARNED
    if len(bundles) > 1:
        raise InvalidLog(
            f"Each of the {len(learned):,} cases was seen in training by one of the two models, so none can "
            "compare them. Train with --until, and judge the cases after that date."
        )
    return labelled, ALL_LEARNED
