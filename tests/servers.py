"""Real servers for tests and benchmarks: counterflow, Postgres and nginx, each on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx
import psutil
import psycopg

COUNTERFLOW = Path(sys.executable).with_name("counterflow")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=60, pause=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def environment(**settings):
    """This process's variables, with no COUNTERFLOW_* setting but those given."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("COUNTERFLOW_")}
    return inherited | {f"COUNTERFLOW_{name.upper()}": str(value) for name, value in settings.items()}


def counterflow(*arguments, cwd=None, **settings):
    command = [COUNTERFLOW, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), cwd=cwd, capture_output=True, text=True, timeout=600
    )


class Process:
    """An HTTP server in a process group of its own, with a scratch folder and a client."""

    ready_path = "/readyz"

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = Path(tempfile.mkdtemp(prefix="counterflow-test-"))
        self.client = httpx.Client(base_url=self.url, timeout=60, trust_env=False)
        self.process = None
        (self.folder / "log").touch()

    def launch(self, command, env=None):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                env=env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def wait(self):
        eventually(self._is_ready, seconds=180, pause=0.02)
        return self

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(90)

    def close(self):
        if self.process and self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.client.close()
        if faults := [line for line in self.log.splitlines() if '"level":"error"' in line]:
            print(*faults[:10], sep="\n", file=sys.stderr)
        shutil.rmtree(self.folder)

    def __enter__(self):
        try:
            return (self if self.process else self.start()).wait()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        with suppress(httpx.TransportError):
            return self.client.get(self.ready_path).is_success


class Server(Process):
    """`with Server(models, api_keys=..., workers=2) as server`: keywords are COUNTERFLOW_* settings.

    By default it has a SQLite file of its own and, to start quickly, no revised_plus process.
    """

    def __init__(self, models, **settings):
        super().__init__()
        self.models = Path(models).resolve()
        self.settings = {
            "database_url": f"sqlite:///{self.folder}/test.db",
            "revised_plus_processes": 0,
        } | settings

    def start(self):
        command = [COUNTERFLOW, "serve", "--models", self.models, "--port", self.port]
        return self.launch(command, environment(**self.settings) | {"TMPDIR": str(self.folder)})


class Postgres:
    """A throwaway cluster from the system's packages, with their durable defaults."""

    def __init__(self):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
        assert installed[-1], "Postgres is not installed"
        self._pg_ctl = installed[-1]
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="counterflow-postgres-"))
        self._names = count()
        self.port = free_port()
        if self._user:
            shutil.chown(self._folder, self._user)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._control("start", "-o", options, "-l", self._folder / "log")

    def stop(self):
        """Without warning, as in a crash."""
        self._control("stop", "-m", "immediate")

    @property
    def pid(self):
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def new_database(self):
        name, server = f"test{next(self._names)}", f"postgresql://postgres@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def __enter__(self):
        self._control("initdb", "-o", "--auth=trust --username=postgres --encoding=UTF8 --locale=C --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self._folder)

    def _control(self, *arguments):
        command = [self._pg_ctl, "-D", self._folder / "data", "-w", "-t", "300", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
