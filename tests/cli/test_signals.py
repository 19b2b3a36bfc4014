import signal
from contextlib import closing

import psutil
import pytest

from tests.servers import COUNTERFLOW, Process, environment, eventually, has_ended


@pytest.mark.parametrize("command", ["score", "demo"])
def test_sigterm_leaves_no_worker_and_no_file(command, demo_models, demo_task, tmp_path):
    """`demo` runs `train`, and passes the signal on to it."""
    bundle, log = demo_models / "demo", demo_task.log.path
    with closing(Process()) as run:
        arguments = {
            "score": [bundle, log, "--explain", "--workers", 2, "--out", tmp_path / "scores.csv"],
            "demo": ["--port", run.port],
        }
        run.launch([COUNTERFLOW, command, *arguments[command]], environment())
        parent = psutil.Process(run.process.pid)

        def has_worker():
            assert run.process.poll() is None, run.log
            return any("LokyProcess" in " ".join(each.cmdline()) for each in parent.children(recursive=True))

        eventually(has_worker, seconds=180)
        descendants = parent.children(recursive=True)
        assert run.stop(signal.SIGTERM) == 128 + signal.SIGTERM, run.log
        eventually(lambda: all(map(has_ended, descendants)))
    assert list(tmp_path.iterdir()) == []
