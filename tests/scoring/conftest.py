import secrets
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.servers import COUNTERFLOW, eventually, free_port


@pytest.fixture
def ray_address(monkeypatch):
    """A Ray cluster of one node, which keeps to the loopback interface."""
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        # Without this file, Ray asks the clouds' metadata services where it runs, even with statistics off.
        Path(folder, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        monkeypatch.setenv("HOME", folder)
        monkeypatch.setenv("RAY_TMPDIR", folder)
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        monkeypatch.setenv("RAY_AUTH_MODE", "token")
        monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        port, client_port, log = free_port(), free_port(), Path(folder, "log")
        command = [COUNTERFLOW.with_name("ray"), "start", "--head", "--block", "--disable-usage-stats"]
        command += [f"--port={port}", f"--ray-client-server-port={client_port}", "--include-dashboard=false"]
        command += ["--node-ip-address=127.0.0.1", "--num-cpus=2", "--object-store-memory=100000000"]
        with log.open("w") as output:
            head = subprocess.Popen(command, stdout=output, stderr=output)
        try:
            eventually(lambda: head.poll() is not None or "Ray runtime started" in log.read_text(), 180)
            assert head.poll() is None, log.read_text()
            yield f"ray://127.0.0.1:{client_port}"
        finally:
            head.terminate()  # it takes the node's other processes with it
            head.wait(120)
