"""The committee's raw outputs at some moments, before calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import orjson

from app.arrays import Bools, Files, Floats, Ints
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.outcomes.standing import Standing
from app.networks.encoding import Encoding
from app.networks.inference import ServedCommittee
from app.networks.inputs import Moments, read_moments
from app.networks.steps import Steps
from app.prediction.patterns import bands_of, patterns_of

LOGIT, MEDIAN = 0, 2
"""Among the network's outputs. A low and a high quantile of the time lie either side of its median."""


@dataclass(frozen=True, eq=False)
class Forecast:
    outputs: Floats
    """[member, sample, moment, output]; sample 0 has no dropout."""
    pattern: Ints
    band: Ints
    partial: Bools
    """Whether some attributes were given, but not all the usual ones."""
    standing: Standing

    @property
    def member_logits(self) -> Floats:
        return self.outputs[:, 0, :, LOGIT]

    @cached_property
    def points(self) -> Floats:
        """[output, moment]: the members' mean."""
        return np.asarray(np.add.reduce(self.outputs[:, 0]).T / len(self.outputs))

    @cached_property
    def logit_samples(self) -> Floats:
        return self._samples(LOGIT)

    @cached_property
    def time_samples(self) -> Floats:
        return self._samples(MEDIAN)

    def remaining(self, encoding: Encoding) -> tuple[Floats, Floats, Floats]:
        """Low, point and high in seconds: the spread of real cases, widened by the spread under dropout."""
        (_, low, point, high), doubt = self.points, self.time_samples.std(axis=1)
        low, point, high = encoding.expand(np.array([low - doubt, np.maximum(point, 0), high + doubt]))
        return np.minimum(low, point - 1), point, np.maximum(high, point + 1)

    def _samples(self, output: int) -> Floats:
        """[moment, sample], in rising order."""
        samples = self.outputs[:, 1:, :, output].reshape(-1, len(self.pattern)).T.copy()
        samples.sort()
        return samples


class Forecaster:
    def __init__(self, files: Files, outcome: Outcome) -> None:
        self.encoding = Encoding(**orjson.loads(files["encoding.json"]), outcome=outcome)
        self._committee = ServedCommittee(files)

    def __call__(self, padded: Steps, started_at: Floats, moments: Moments, *, dropout: bool) -> Forecast:
        inputs, situation = read_moments(self.encoding, padded, started_at, moments)
        if (moments.finished & situation.standing.settled).all():  # Nothing is left to predict.
            outputs = self._committee.blank(len(moments.length))
        else:
            outputs = self._committee.run(inputs, dropout=dropout)
        patterns = patterns_of(moments, situation, self.encoding.horizon)
        partial = situation.has_attributes & situation.lacks_attributes
        return Forecast(outputs, patterns, bands_of(moments), partial, situation.standing)


def central(sorted_samples: Floats, coverage: float | Floats) -> tuple[Floats, Floats]:
    """The credible interval of each row."""
    rows, samples = np.arange(len(sorted_samples)), sorted_samples.shape[1]
    outside = np.asarray((1 - coverage) / 2 * samples).astype(int)
    return sorted_samples[rows, outside], sorted_samples[rows, -1 - outside]
