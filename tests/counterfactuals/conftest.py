import pytest

from app.bundle.parts import Parts
from app.counterfactuals.explainer import Explainer
from app.demo.process import UNDESIRED
from app.demo.simulator import simulate
from app.eventlog.outcomes.attribute import AttributeOutcome
from app.prediction.predictor import Predictor


@pytest.fixture(scope="session")
def explainer(demo_bundle):
    return demo_bundle.part(Explainer)


@pytest.fixture(scope="session")
def by_label(demo_bundle):
    """As on the paper's logs, only a label tells how a case ended, so a finished trace is edited whole."""
    task = demo_bundle.task
    log, outcome = (
        task.log.model_copy(update={"finished_when": ()}),
        AttributeOutcome(attribute="label", equals="bad"),
    )
    return Parts(task.model_copy(update={"log": log, "outcome": outcome}), demo_bundle.files).part(Explainer)


@pytest.fixture(scope="session")
def lost():
    """Finished cases that ended badly and that training never saw, up to their outcome."""
    traces = [trace for trace in simulate(180, seed=7) if trace.activities[-1] in UNDESIRED]
    return [trace._replace(events=trace.events[:-1], may_resume=True) for trace in traces[:30]]


@pytest.fixture(scope="session")
def at_risk(demo_bundle):
    """Running cases that the model calls at risk, whatever their true risk."""
    prefixes = [
        case.prefix(length) for case in simulate(120, seed=8) for length in range(2, len(case.events))
    ]
    answers = demo_bundle.part(Predictor).predict(prefixes)
    return [trace for trace, answer in zip(prefixes, answers, strict=True) if answer.decision == "at_risk"][
        ::2
    ]
