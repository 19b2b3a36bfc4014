"""A trained bundle's quality on another log."""

from datetime import UTC, datetime
from itertools import compress
from typing import Any

from app.bundle.bundle import Bundle
from app.capabilities import CAPABILITIES
from app.errors import InvalidLog
from app.eventlog.log import EventLog
from app.labels.labelling import Labelled, label_log
from app.progress import Progress
from app.training.fingerprints import FINGERPRINTS, among
from app.training.verdict import with_verdict

ALL_LEARNED = "The model learned from these very cases, so the figures flatter it."
MAYBE_LEARNED = "This bundle does not record its training cases; any that this log holds flatter the figures."


def evaluate(bundle: Bundle, log: EventLog, log_name: str, progress: Progress) -> dict[str, Any]:
    """The same figures as training reports, and those of the counterfactuals."""
    labelled = label_log(bundle.task, log)
    if not labelled.cases:
        raise InvalidLog(f"The log has no case with a known outcome.{labelled.left_out}")
    labelled, caveat = _without_training_cases(bundle, labelled)
    cases = labelled.cases
    quality: dict[str, Any] = {
        "evaluated": {"log": log_name, "at": datetime.now(UTC).isoformat(timespec="seconds")},
        "cases": labelled.account(held_out=0 if caveat else len(cases)),
    }
    for capability in CAPABILITIES:
        quality |= capability.load_fitter().evaluate(bundle, cases, progress)
    return with_verdict(quality, caveat)


def _without_training_cases(bundle: Bundle, labelled: Labelled) -> tuple[Labelled, str | None]:
    """The cases to measure on, and why they cannot be called held out, if so."""
    if FINGERPRINTS not in bundle.files:
        return labelled, MAYBE_LEARNED
    learned = among(labelled.cases, bundle.files[FINGERPRINTS])
    if learned.all():
        return labelled, ALL_LEARNED
    return labelled.keeping(list(compress(labelled.cases, ~learned)), "seen in training"), None
