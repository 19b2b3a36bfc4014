import shutil
import socket
import subprocess
import sys

import pytest

from app.errors import InvalidSettings
from app.settings import Settings, read_settings
from tests.servers import counterflow, free_port


def refusal(folder, *arguments, **settings):
    result = counterflow("serve", *arguments, cwd=folder, revised_plus_processes=0, **settings)
    assert result.returncode and len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_only_loopback_is_served_without_keys(tmp_path):
    assert "COUNTERFLOW_API_KEYS" in refusal(tmp_path, "--host", "0.0.0.0", "--port", free_port())


@pytest.mark.parametrize("keys", ["hush", "ada:hush", "ada:root:hush", "ada:read:hush,sam:admin:hush"])
def test_faulty_keys_are_refused_and_never_quoted(keys):
    with pytest.raises(InvalidSettings) as refused:
        Settings(api_keys=keys).keys()
    assert "hush" not in str(refused.value)


def test_a_damaged_bundle_is_named(demo_models, tmp_path):
    shutil.copytree(demo_models / "demo", tmp_path / "models" / "broken")
    next((tmp_path / "models" / "broken").glob("*.onnx")).write_bytes(b"")
    assert "broken" in refusal(tmp_path, "--workers", 2, "--port", free_port())


def test_an_absent_database_is_named_without_its_password(demo_models, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://ada:hush@127.0.0.1:{closed.getsockname()[1]}/audit"
        message = refusal(tmp_path, "--models", demo_models, "--port", free_port(), database_url=url)
    assert "/audit" in message and "hush" not in message


def test_a_port_in_use_is_named(demo_models, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert str(port) in refusal(tmp_path, "--models", demo_models, "--port", port)


def test_the_port_that_kubernetes_sets_for_a_service_is_ignored(monkeypatch):
    monkeypatch.setenv("COUNTERFLOW_PORT", "tcp://10.0.0.1:80")
    assert (read_settings().port, read_settings(port=9000).port) == (8000, 9000)
    monkeypatch.setenv("COUNTERFLOW_PORT", "eighty")
    with pytest.raises(InvalidSettings, match="COUNTERFLOW_PORT"):
        read_settings()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"root_path": "https://host/counterflow"}, "ROOT_PATH"),
        ({"cors_origins": "dashboard.example"}, "CORS_ORIGINS"),
        ({"cors_origins": "https://dashboard.example/page"}, "CORS_ORIGINS"),
        (
            {"cors_origins": "http://localhost:3000, https://dashboard.example"},
            "dashboard.example' needs keys",
        ),
        ({"cors_origins": "*"}, "needs keys"),
    ],
)
def test_a_prefix_or_an_origin_that_cannot_work_is_refused(setting, cause):
    with pytest.raises(InvalidSettings, match=cause):
        read_settings(**setting).require_keys_off_loopback()


def test_onnxruntime_starts_no_telemetry(tmp_path):
    """Its telemetry begins by writing a device id under the home folder."""
    subprocess.run(
        [sys.executable, "-B", "-c", "import app.networks.runtime"], env={"HOME": tmp_path}, check=True
    )
    assert list(tmp_path.iterdir()) == []
