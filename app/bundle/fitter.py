"""How a capability takes part in `train` and `evaluate`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from app.arrays import Files
from app.bundle.bundle import Bundle
from app.bundle.parts import Parts
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.progress import Progress

type Quality = Mapping[str, Any]


class TrainingData(NamedTuple):
    task: Task
    cases: Sequence[Case]
    """What is served learns from all of them, since the latest say most about those to come."""
    earlier: Sequence[Case]
    later: Sequence[Case]
    """Quality is measured on these, by a second fit that learns from the earlier ones."""
    traces: Sequence[Trace]
    """A sample of the whole log, with the cases that have no label."""
    seed: int


@dataclass(frozen=True)
class Fitted:
    files: Files = field(default_factory=dict)
    quality: Quality = field(default_factory=dict)
    """Figures for the report and the model's card, under keys of the capability's own."""


class Fitter:
    """A capability overrides the steps that it needs."""

    def fit(self, data: TrainingData, parts: Parts, progress: Progress) -> Fitted:
        """`parts` holds those of the capabilities that are listed before this one."""
        return Fitted()

    def fit_alongside(self, data: TrainingData) -> Fitted:
        """Work that needs no other part. It runs meanwhile, on a second core."""
        return Fitted()

    def evaluate(self, bundle: Bundle, cases: Sequence[Case], progress: Progress) -> Quality:
        """The quality on another log."""
        return {}

    def describe(self, quality: Quality) -> Iterable[str]:
        """Lines for the report in the terminal."""
        return ()
