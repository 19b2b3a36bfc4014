import pytest

from app.demo.simulator import simulate
from app.labels.labelling import label_cases
from app.prediction.predictor import Predictor


@pytest.fixture(scope="session")
def predictor(demo_bundle):
    return demo_bundle.part(Predictor)


@pytest.fixture(scope="session")
def unseen_cases(demo_task):
    """Of the process that the demo's model learned, from another seed."""
    return label_cases(demo_task, simulate(1500, seed=11)).cases
