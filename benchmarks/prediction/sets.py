"""What prediction sets cover and abstain on, and the least that a model's own scores allow."""

from typing import NamedTuple

import numpy as np

from app.prediction.calibration import DEFAULT_COVERAGE, label_score
from app.prediction.patterns import band_of


class Sets(NamedTuple):
    """Shares of prefixes."""

    covers_undesired: float
    covers_desired: float
    abstains: float

    @classmethod
    def of(cls, may_be_undesired, may_be_desired, undesired):
        abstains = may_be_undesired & may_be_desired
        return cls(may_be_undesired[undesired].mean(), may_be_desired[~undesired].mean(), abstains.mean())

    def __str__(self):
        return f"{self.abstains:.1%} ({self.covers_undesired:.1%}, {self.covers_desired:.1%})"


def bands_of(prefixes):
    return band_of(np.array([len(prefix.trace.events) for prefix in prefixes]))


def least_abstentions(answers, prefixes):
    """With hindsight, the logits are cut at exactly the promise for each class and band.

    Those sets may call a case on track that is likelier to end badly, so the second figure is for sets that
    also hold the predicted label, as the service's do.
    """
    logit = np.array([answer.evidence.logit if answer.evidence else np.nan for answer in answers])
    undesired, band = np.array([prefix.undesired for prefix in prefixes]), bands_of(prefixes)
    holds = np.zeros((2, len(prefixes)), bool)
    for label in (False, True):
        scores = np.nan_to_num(label_score(logit, label), nan=-np.inf)  # An unreadable trace holds both.
        for own in band == np.unique(band[undesired == label])[:, None]:
            cutoff = np.quantile(scores[own & (undesired == label)], DEFAULT_COVERAGE, method="inverted_cdf")
            holds[int(label), own] = scores[own] <= cutoff
    predicted = np.array([answer.predicted == "undesired" for answer in answers])
    return holds.all(axis=0).mean(), (holds | [~predicted, predicted]).all(axis=0).mean()
