import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

pytest_plugins = ["tests.databases"]

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real logs."""
    if not os.environ.get("COUNTERFLOW_DATA"):
        pytest.skip("set COUNTERFLOW_DATA to test on real logs")
    return Path(os.environ["COUNTERFLOW_DATA"])


@pytest.fixture(scope="session")
def demo_task(tmp_path_factory):
    from app.demo.files import write_demo
    from app.eventlog.task import read_task

    return read_task(write_demo(tmp_path_factory.mktemp("demo")))


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory, worker_id):
    """The same for all of the run's processes, so that each model is trained once."""
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


@pytest.fixture(scope="session")
def demo_models(demo_task, common_folder):
    """A folder with the demo's bundle. COUNTERFLOW_TEST_MODELS keeps it from one run to the next."""
    models = Path(os.environ.get("COUNTERFLOW_TEST_MODELS") or common_folder / "demo-models")
    with FileLock(common_folder / "demo.lock"):
        if not (models / "demo" / "manifest.json").exists():
            from app.training.pipeline import train

            train(demo_task, models / "demo")
    return models


@pytest.fixture(scope="session")
def demo_bundle(demo_models):
    from app.bundle.bundle import load_bundle

    return load_bundle(demo_models / "demo")
