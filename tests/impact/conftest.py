import pytest

from tests.store.conftest import database
from tests.store.test_worklist import desk, retasked

__all__ = ["database", "desk"]


@pytest.fixture(scope="session")
def trial_models(demo_bundle, tmp_path_factory):
    """The demo's model, with half of the cases in the control group."""
    folder = tmp_path_factory.mktemp("trial")
    retasked(demo_bundle, folder / "demo", actions=actions(demo_bundle, control_group=0.5))
    return folder


def actions(bundle, **changes):
    return bundle.task.actions.model_dump(exclude_defaults=True) | changes


def ids(task, control, count, prefix="case"):
    names = (f"{prefix}-{number}" for number in range(100 * count))
    return [name for name in names if task.in_control_group(name) == control][:count]
