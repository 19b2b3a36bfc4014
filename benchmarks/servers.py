"""Servers for benchmarks: the real command, on a throwaway Postgres, with the audit log on."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from app.bundle.folder import MANIFEST
from app.demo.files import write_demo
from benchmarks.logs import data_folder
from tests.servers import COUNTERFLOW, Postgres, Server

CACHE = Path(__file__).with_name(".cache")


@contextmanager
def serving(models: Path, **settings: object) -> Iterator[Server]:
    """`server.client` is an httpx client; keywords are COUNTERFLOW_* settings."""
    with Postgres() as postgres, Server(models, database_url=postgres.new_database(), **settings) as server:
        yield server


def trained(task: str) -> Path:
    """A folder of models that holds this task's bundle alone."""

    def task_file() -> Path:
        return write_demo(CACHE / "demo") if task == "demo" else data_folder() / "tasks" / f"{task}.toml"

    return trained_once(CACHE / f"served-{task}" / task, task_file)


def trained_once(out: Path, task_file: Callable[[], Path]) -> Path:
    """The folder of models that holds the bundle `out`."""
    if not (out / MANIFEST).exists():
        subprocess.run(
            [COUNTERFLOW, "train", task_file(), "--out", out], check=True, stdout=subprocess.DEVNULL
        )
    return out.parent


def memory(server: Server) -> tuple[float, float]:
    """Megabytes resident: the worker's own, and those of all its processes with shared pages counted once."""
    worker = psutil.Process(server.process.pid)
    family = [process.memory_full_info() for process in (worker, *worker.children(recursive=True))]
    return family[0].rss / 1e6, (family[0].rss + sum(child.uss for child in family[1:])) / 1e6
