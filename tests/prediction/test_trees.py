import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from app.prediction.fit.trees import BoostedTrees


@threadpool_limits.wrap(1)
def test_stored_trees_answer_as_scikit_learn_does():
    rows, unseen = np.random.default_rng(0).normal(size=(2, 400, 3)).round(1)
    target = rows[:, 0] * rows[:, 1] + rows[:, 2]
    regressor = HistGradientBoostingRegressor("absolute_error", max_iter=10).fit(rows, target)
    classifier = HistGradientBoostingClassifier(max_iter=10).fit(rows, target > 0)
    for model, expected in ((regressor, regressor.predict), (classifier, classifier.decision_function)):
        stored = BoostedTrees.model_validate_json(BoostedTrees.of(model).model_dump_json())
        assert stored(unseen) == pytest.approx(expected(unseen))
