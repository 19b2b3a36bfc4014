"""The demo from a wheel, outside the checkout."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from app.cli.demo import CONTROL_GROUP
from tests.api.traces import answer
from tests.impact.conftest import actions
from tests.servers import Process, environment, eventually
from tests.store.test_worklist import retasked

PROJECT = Path(__file__).parents[2]


def install_wheel(scratch):
    source = scratch / "source"
    for folder in ("app", "migrations"):
        shutil.copytree(PROJECT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / file, source)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", scratch / "site", source], check=True)
    return scratch / "site"


def test_an_installed_demo_opens_alive_and_its_curl_gets_a_counterfactual(demo_bundle, tmp_path):
    site, demo = install_wheel(tmp_path), Process()
    with_control = actions(demo_bundle, control_group=CONTROL_GROUP)
    retasked(demo_bundle, demo.folder / "counterflow-demo" / "models" / "demo", actions=with_control)
    command = [site / "bin" / "counterflow", "demo", "--port", demo.port]
    with demo.launch(command, environment(revised_plus_processes=0) | {"PYTHONPATH": str(site)}):
        curl = shlex.split(re.search("curl .*", demo.log)[0])
        reply = demo.client.post(curl[1], content=curl[-1], headers={"Content-Type": "application/json"})
        assert answer(reply)["counterfactuals"][0]["summary"]
        assert answer(demo.client.get("/uncertainty/cases"))
        eventually(lambda: answer(demo.client.get("/cases"))["total"] > 50)
        eventually(lambda: answer(demo.client.get("/impact"))["waiting"] > 50)
    for folder, installed in (("app", "app"), ("migrations", "counterflow_migrations")):
        assert files_in(site / installed) == files_in(PROJECT / folder)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in files}
