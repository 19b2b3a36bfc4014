"""A piece of a log in, its rows of answers out. The same code runs in every kind of worker."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

import orjson
import polars as pl

from app.bundle.parts import Parts
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Explanation, Options
from app.eventlog.log import EventLog
from app.eventlog.trace import Trace
from app.prediction.flat import FlatAnswer, flat_answer
from app.prediction.predictor import Predictor
from app.recommendations.recommender import advise
from app.recommendations.results import Advice
from app.service.serialise import to_json
from app.why.factors import has_causes, why

NO_HURRY = 60.0  # seconds a case: an offline result should not depend on how busy a worker is
NUMBERS = ("probability", "remaining_seconds", "recommendation_gain", "counterfactual_probability")
COUNTS = ("events_used", "counterfactual_distance")


@contextmanager
def _without_collection() -> Iterator[None]:
    """A piece is many small objects and no cycles; searching them for some would take a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@dataclass(frozen=True)
class ScoreOptions:
    coverage: float = 0.9
    explain: bool = False
    running: bool = False
    """Whether cases are open where the task has no `finished_when` to tell."""
    as_of: datetime | None = None


@dataclass(frozen=True)
class Scorer:
    """It travels to the workers as plain bytes, and each builds its own model on first use."""

    parts: Parts
    version: str
    options: ScoreOptions

    @cached_property
    def as_of(self) -> float | None:
        moment = self.options.as_of
        return (
            moment.replace(tzinfo=moment.tzinfo or self.parts.task.log.timezone).timestamp()
            if moment
            else None
        )

    @_without_collection()
    def score(self, part: EventLog) -> pl.DataFrame:
        # A counterfactual may remove the event that first gave a value, so it needs the repeats.
        traces = list(map(self._as_asked, part.traces(repeats=self.options.explain)))
        # Finished cases go apart, since the network is spared where they are all settled.
        finished = pl.Series([trace.finished for trace in traces])
        groups = [[trace for trace in traces if trace.finished == state] for state in (False, True)]
        scores = pl.concat(self._scores(group) for group in groups if group)
        return scores[pl.concat([(~finished).arg_true(), finished.arg_true()]).arg_sort()]

    def _scores(self, traces: list[Trace]) -> pl.DataFrame:
        coverage = self.options.coverage
        predictions = self.parts.part(Predictor).predict(traces, coverage)
        rows = [
            _cells(flat_answer(answer)) | _recommendation(advice)
            for answer, advice in zip(
                predictions, advise(self.parts, traces, predictions, coverage), strict=True
            )
        ]
        if self.options.explain:
            rows = [row | self._explained(trace) for row, trace in zip(rows, traces, strict=True)]
        answers = pl.DataFrame(rows, {key: _kind(key) for key in rows[0]})
        return answers.select(
            pl.Series("case_id", [trace.case_id for trace in traces]),
            pl.lit(self.parts.task.name).alias("model"),
            pl.lit(self.version).alias("model_version"),
            pl.Series("finished", [trace.finished for trace in traces]),
            pl.all(),
        )

    def _explained(self, trace: Trace) -> dict[str, Any]:
        search = Options(coverage=self.options.coverage, budget=NO_HURRY)
        explanation = self.parts.part(Explainer).explain(trace, search)
        causes = why(self.parts, trace) if has_causes(explanation.answer) else None
        return {
            **_cells(flat_answer(explanation.answer)),
            "why_summary": next((factor.sentence for factor in causes.factors), None) if causes else None,
            "why": causes and to_json(causes),
            **_counterfactuals(explanation),
        }

    def _as_asked(self, trace: Trace) -> Trace:
        if self.parts.task.log.finished_when or not self.options.running:
            trace = self.parts.task.log.close(trace)
        return trace if self.as_of is None else trace._replace(as_of=self.as_of)


def _cells(answer: FlatAnswer) -> dict[str, Any]:
    warnings = " | ".join(f"{warning['code']}: {warning['message']}" for warning in answer["warnings"])
    return {**answer, "prediction_set": " ".join(answer["prediction_set"]), "warnings": warnings or None}


def _recommendation(advice: Advice) -> dict[str, Any]:
    option = advice.recommendation
    return {
        "recommendation_summary": option and option.summary,
        "recommendation_gain": option and option.gain,
        "recommendation": option and to_json(option),
        "no_recommendation_because": advice.none_because and advice.none_because.code,
    }


def _counterfactuals(explanation: Explanation) -> dict[str, Any]:
    best = next(iter(explanation.counterfactuals), None)
    every = [
        {
            "activities": [event.activity for event in each.events],
            "finished": each.finished,
            "probability": each.probability,
            "decision": each.decision,
            "summary": each.summary,
        }
        for each in explanation.counterfactuals
    ]
    return {
        "counterfactual_summary": best and best.summary,
        "counterfactual_probability": best and best.probability,
        "counterfactual_distance": best and best.distance,
        "counterfactuals": orjson.dumps(every).decode(),
        "none_because": explanation.none_because and explanation.none_because.code,
    }


def _kind(key: str) -> type[pl.DataType]:
    """Stated, so that a piece in which a column is blank throughout fits the others."""
    return pl.Float64 if key.startswith(NUMBERS) else pl.Int64 if key in COUNTS else pl.String
