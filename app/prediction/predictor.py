"""A trace in, a calibrated answer out. Serving, the search and evaluation all call this."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from app.arrays import Floats, Ints
from app.bundle.parts import Part, Parts
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.networks.inputs import Moments
from app.networks.steps import Table, tabulate, usual_steps
from app.prediction.answer import Answer, Notice
from app.prediction.answering import answers_from
from app.prediction.calibration import DEFAULT_COVERAGE, Calibration
from app.prediction.decision import Classification, decide
from app.prediction.forecast import Forecast, Forecaster
from app.prediction.notices import missing_inputs, no_deadline, unknown_names


class Predictor(Part):
    def __init__(self, task: Task, forecaster: Forecaster, calibration: Calibration) -> None:
        self.task, self.forecaster, self.calibration = task, forecaster, calibration
        self.trained = calibration
        """Each state of feedback is relative to this one, whichever states came before it."""
        self.encoding = forecaster.encoding
        self.usual_steps = usual_steps(self.encoding)
        self._columns = frozenset(task.columns)

    @classmethod
    def load(cls, parts: Parts) -> Self:
        calibration = Calibration.from_bytes(parts.files["calibration.safetensors"])
        return cls(parts.task, Forecaster(parts.files, parts.task.outcome), calibration)

    @property
    def threshold(self) -> float:
        return self.calibration.threshold

    def adapted(self, state: Mapping[str, Any]) -> Self:
        """This predictor with the feedback that `adaptation.adapt` has summed up."""
        adapted = copy.copy(self)
        adapted.calibration = self.trained.adapted(state)
        return adapted

    def predict(
        self, traces: Sequence[Trace], coverage: float | Sequence[float] = DEFAULT_COVERAGE
    ) -> list[Answer]:
        """`coverage` is one for all the traces, or one for each."""
        if not traces:
            return []
        table, coverages = tabulate(self.encoding, traces), np.full(len(traces), coverage)
        answers: dict[int, Answer] = {}
        for batch in table.batches():
            members = [traces[index] for index in batch.tolist()]
            forecast = self._forecast(members, table, batch, dropout=True)
            signs = forecast.pattern.tolist(), forecast.partial.tolist(), table.unfamiliar[batch].tolist()
            notices = list(map(self._notices, members, *signs, strict=True))
            for index, notice in no_deadline(self.encoding.outcome, forecast.standing).items():
                notices[index] += (notice,)
            decisions = self.decide(forecast, coverages[batch])
            results = answers_from(
                members, forecast, decisions, notices, self.encoding, self.calibration, coverages[batch]
            )
            answers.update(zip(batch.tolist(), results, strict=True))
        return [answers[index] for index in range(len(traces))]

    def probabilities(self, traces: Sequence[Trace]) -> Floats:
        """The risks alone, for which no dropout is sampled."""
        table, risks = tabulate(self.encoding, traces), np.empty(len(traces))
        for batch in table.batches():
            forecast = self._forecast(
                [traces[index] for index in batch.tolist()], table, batch, dropout=False
            )
            risks[batch] = self.decide(forecast, DEFAULT_COVERAGE).probability
        return risks

    def decide(self, forecast: Forecast, coverage: float | Floats) -> Classification:
        return decide(forecast, self.calibration, coverage)

    def silence(self, trace: Trace) -> float:
        """Seconds from a running case's last event to the moment of asking."""
        return trace.silence if self.encoding.timed else 0.0

    def _forecast(self, members: Sequence[Trace], table: Table, batch: Ints, *, dropout: bool) -> Forecast:
        moments = Moments(
            trace=np.arange(len(batch)),
            length=table.length[batch],
            silence=np.array([self.silence(trace) for trace in members]),
            finished=np.array([trace.finished for trace in members]),
        )
        return self.forecaster(table.padded(batch), table.started_at[batch], moments, dropout=dropout)

    def _notices(self, trace: Trace, pattern: int, partial: bool, unfamiliar: bool) -> tuple[Notice, ...]:
        missing = missing_inputs(self.encoding, trace, pattern, partial)
        return missing + unknown_names(self.encoding, trace, self._columns) if unfamiliar else missing
