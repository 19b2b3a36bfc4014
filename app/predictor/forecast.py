"""The committee's raw outputs at some moments, before calibration."""

from typing import NamedTuple

import numpy as np

from app.arrays import Files, Floats, Ints
from app.eventlog.task import Outcome
from app.networks.encoding import Encoding
from app.networks.inference import ServedCommittee
from app.networks.inputs import Moments, read_moments
from app.networks.steps import Steps
from app.predictor.views import bands_of, views_of

LOGIT, LOW, MEDIAN, HIGH = range(4)


class Forecast(NamedTuple):
    outputs: Floats
    """[member, sample, moment, output]; sample 0 has no dropout."""
    view: Ints
    band: Ints

    @property
    def member_logits(self) -> Floats:
        return self.outputs[:, 0, :, LOGIT]

    def point(self, output: int) -> Floats:
        return np.asarray(self.outputs[:, 0, :, output].sum(axis=0) / len(self.outputs))

    def samples(self, output: int) -> Floats:
        """[moment, sample], in rising order."""
        samples = self.outputs[:, 1:, :, output].reshape(-1, len(self.view))
        return np.sort(np.ascontiguousarray(samples.T), axis=1)

    def remaining(self, encoding: Encoding) -> tuple[Floats, Floats, Floats]:
        """Low, point and high in seconds: the spread of real cases, widened by the spread under dropout."""
        doubt = self.samples(MEDIAN).std(axis=1)
        point = encoding.expand(self.point(MEDIAN).clip(0))
        low, high = encoding.expand(self.point(LOW) - doubt), encoding.expand(self.point(HIGH) + doubt)
        return np.minimum(low, point - 1), point, np.maximum(high, point + 1)


class Forecaster:
    def __init__(self, files: Files, outcome: Outcome) -> None:
        self.encoding = Encoding.model_validate_json(files["encoding.json"])
        self._committee = ServedCommittee(files)
        self._outcome_ids = np.array([self.encoding.activity_ids[name] for name in outcome.activity], int)

    def __call__(self, padded: Steps, started_at: Floats, moments: Moments, *, dropout: bool) -> Forecast:
        inputs, situation = read_moments(self.encoding, padded, started_at, moments)
        observed = situation.overdue | inputs.activity_counts[:, self._outcome_ids].any(axis=1)
        outputs = self._committee.run(inputs, dropout=dropout)
        return Forecast(outputs, views_of(moments, situation, observed), bands_of(moments))


def central(sorted_samples: Floats, coverage: float) -> tuple[Floats, Floats]:
    """The credible interval of each row."""
    outside = int((1 - coverage) / 2 * sorted_samples.shape[1])
    return sorted_samples[:, outside], sorted_samples[:, -1 - outside]
