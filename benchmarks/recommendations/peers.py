"""EconML's learners, on each moment's attributes, activity counts, last activity and longest gap."""

import warnings
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
from econml.dml import CausalForestDML
from econml.dr import DRLearner
from econml.metalearners import SLearner, TLearner, XLearner
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.feature_extraction import DictVectorizer

FEWEST = 5
TREES = {"n_estimators": 150, "learning_rate": 0.05, "num_leaves": 15, "n_jobs": 1, "verbose": -1}


def _regressor():
    return LGBMRegressor(**TREES)


def _classifier():
    return LGBMClassifier(**TREES, reg_lambda=5)


LEARNERS = {
    "S-learner": lambda: SLearner(overall_model=_regressor()),
    "T-learner": lambda: TLearner(models=_regressor()),
    "X-learner": lambda: XLearner(models=_regressor(), propensity_model=_classifier()),
    "DR-learner": lambda: DRLearner(
        model_propensity=_classifier(),
        model_regression=_regressor(),
        model_final=_regressor(),
        min_propensity=0.01,
        random_state=0,
    ),
    "Causal forest": lambda: CausalForestDML(
        model_y=_regressor(), model_t=_classifier(), discrete_treatment=True, n_jobs=1, random_state=0
    ),
}


class Peer:
    """It takes the choice with the best estimate, among those that the log shows at such a moment.

    `choice_at(event)` says what staff chose by that event, or None if they had no choice.
    """

    def __init__(self, learner, task, traces, worths, choice_at):
        self.task, self.vectorizer = task, DictVectorizer(sparse=False)
        rows = [
            (trace.prefix(length), choice, worth)
            for trace, worth in zip(traces, worths, strict=True)
            for length, event in enumerate(trace.events)
            if length and (choice := choice_at(event)) is not None
        ]
        self.seen = defaultdict(list)
        for (place, choice), count in Counter((self._place(row[0]), row[1]) for row in rows).items():
            self.seen[place] += [choice] * (count >= FEWEST)
        rows = [row for row in rows if len(seen := self.seen[self._place(row[0])]) > 1 and row[1] in seen]
        prefixes, choices, worths = zip(*rows, strict=True)
        self.choices = [choice for choice, _ in Counter(choices).most_common()]
        features = self.vectorizer.fit_transform(map(self._features, prefixes))
        with warnings.catch_warnings(action="ignore"):
            taken = np.array(list(map(self.choices.index, choices)))
            self.model = LEARNERS[learner]().fit(np.array(worths, float), taken, X=features)

    def choose(self, traces):
        features = self.vectorizer.transform(map(self._features, traces))
        with warnings.catch_warnings(action="ignore"):
            effects = self.model.const_marginal_effect(features).reshape(len(traces), -1)
        estimates = (dict(zip(self.choices, (0, *row), strict=True)) for row in effects)
        return [
            max(seen, key=own.get) if len(seen := self.seen[self._place(trace)]) > 1 else None
            for trace, own in zip(traces, estimates, strict=True)
        ]

    def _place(self, trace):
        """The last activity, and whether the only controllable step has been taken."""
        listed = self.task.actions.controllable or ()
        return trace.events[-1].activity, len(listed) == 1 and listed[0] in trace.activities

    def _features(self, trace):
        latest = trace.latest_attributes
        gaps = (later.timestamp - earlier.timestamp for earlier, later in pairwise(trace.events))
        return {
            **{name: latest[name] for name in self.task.features.attributes if name in latest},
            **{f"count of {activity}": count for activity, count in Counter(trace.activities).items()},
            "last activity": trace.events[-1].activity,
            "longest gap": max(gaps, default=0),
        }
