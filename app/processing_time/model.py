"""How long a step will take, how sure that is, and which features make it unsure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load

from app.arrays import Files, Floats
from app.bundle.parts import Part, Parts
from app.eventlog.trace import Event, Trace
from app.prediction.answer import Notice
from app.prediction.calibration import DEFAULT_COVERAGE
from app.processing_time.columns import Column, encode, is_complete, notices
from app.processing_time.facts import STEPS_SO_FAR, Facts, StepReader
from app.processing_time.forest_intervals import ConformalForest
from app.processing_time.results import (
    Attribution,
    Estimate,
    GlobalAttribution,
    IntervalAttribution,
)
from app.uncertainty.profiles import Profiles
from app.uncertainty.shapley import ShapleyValues, shapley_values

DESCRIPTION = "processing_time.json"
COMPLETE_FOREST, SPARSE_FOREST = "processing_time.safetensors", "processing_time_sparse.safetensors"
EVALUATIONS = 5000  # Rows that the forest scores for one explanation.
OVERLAP = Notice("overlapping_events", "Events that end after the step starts were left out of its past.")


@dataclass(frozen=True)
class ForestDescription:
    known_at_start: tuple[str, ...]
    timezone: ZoneInfo
    columns: tuple[Column, ...]
    profiles: Profiles
    """Of the forest's width at the usual coverage."""
    background: list[list[float]]
    """Encoded steps that SHAP compares with. None of them is a real one."""
    attribution: GlobalAttribution


DESCRIPTION_JSON = TypeAdapter(ForestDescription)


class ProcessingTime(Part):
    """One forest answers for steps that come with all the usual facts, another for those that lack some."""

    absent = (
        "This model has no processing times: its log has too few steps with both a start and an end time."
    )

    def __init__(self, files: Files) -> None:
        self.description = description = DESCRIPTION_JSON.validate_json(files[DESCRIPTION])
        self.reader = StepReader(description.known_at_start, description.timezone)
        self.columns = description.columns
        self.attribution = description.attribution
        self.background: Floats = np.array(description.background, dtype=np.float32)
        self._complete = ConformalForest(load(files[COMPLETE_FOREST]))
        self._sparse = ConformalForest(load(files[SPARSE_FOREST]))

    @classmethod
    def load(cls, parts: Parts) -> Self | None:
        return cls(parts.files) if DESCRIPTION in parts.files else None

    def estimate(self, trace: Trace, step: Event, coverage: float = DEFAULT_COVERAGE) -> Estimate:
        facts = self.reader.facts_before(trace, step)
        warnings = tuple(notices(self.columns, facts))
        if facts[STEPS_SO_FAR] != len(trace.events):
            warnings += (OVERLAP,)
        return replace(self.estimates([facts], coverage)[0], warnings=warnings)

    def estimates(self, steps: Sequence[Facts], coverage: float = DEFAULT_COVERAGE) -> list[Estimate]:
        runs = groupby(steps, self.forest_for)
        return [estimate for forest, run in runs for estimate in self._estimates(forest, list(run), coverage)]

    def attribute(self, trace: Trace, step: Event, coverage: float = DEFAULT_COVERAGE) -> IntervalAttribution:
        shap = self.shap(self.reader.facts_before(trace, step), coverage)
        names = [column.name for column in self.columns]
        outputs = zip(shap.value.tolist(), shap.base.tolist(), shap.contributions.T.tolist(), strict=True)
        return IntervalAttribution(
            *(
                Attribution(value, base, dict(zip(names, parts, strict=True)))
                for value, base, parts in outputs
            )
        )

    def shap(
        self, facts: Facts, coverage: float = DEFAULT_COVERAGE, evaluations: int = EVALUATIONS
    ) -> ShapleyValues:
        bounds = partial(self.forest_for(facts).bounds, coverage=coverage)
        return shapley_values(bounds, encode(self.columns, [facts])[0], self.background, evaluations)

    def forest_for(self, facts: Facts) -> ConformalForest:
        return self._complete if is_complete(self.columns, facts) else self._sparse

    def _estimates(self, forest: ConformalForest, steps: Sequence[Facts], coverage: float) -> list[Estimate]:
        band, usual = forest.bands(encode(self.columns, steps), coverage, DEFAULT_COVERAGE)
        conformal = band.corrected(forest.correction(coverage))
        rows = np.column_stack([*band, conformal.low, conformal.high]).tolist()
        profiles = self.description.profiles.of(usual.width)
        return [
            Estimate(point, (low, high), (least, most if math.isfinite(most) else None), profile)
            for (low, point, high, least, most), profile in zip(rows, profiles, strict=True)
        ]
