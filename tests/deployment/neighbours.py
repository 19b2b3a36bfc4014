"""PgBouncer; and nginx and Prometheus, run from deploy/ with only addresses, paths and pace changed."""

import os
import shutil
from pathlib import Path

from tests.servers import Process

DEPLOY = Path(__file__).parents[2] / "deploy"


def adapted(name, changes):
    text = (DEPLOY / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


class Nginx(Process):
    def __init__(self, replicas):
        super().__init__()
        ports = {
            ":8001 ": f":{replicas[0].port} ",
            ":8002 ": f":{replicas[1].port} ",
            ":8080;": f":{self.port};",
        }
        site = adapted("nginx.conf", ports | {"/var/log/nginx": self.folder})
        scratch = " ".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
        )
        main = "daemon off; master_process off; pid pid; error_log stderr; events {}"
        (self.folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch}\n{site} }}")

    def start(self):
        return self.launch(
            [shutil.which("nginx") or "/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf"]
        )


class Prometheus(Process):
    ready_path = "/-/ready"

    def __init__(self, server, key):
        super().__init__()
        config = adapted("prometheus.yml", {":8000": f":{server.port}", "15s": "250ms"})
        (self.folder / "prometheus.yml").write_text(config)
        (self.folder / "counterflow.key").write_text(key)
        shutil.copy(DEPLOY / "alerts.yml", self.folder)

    def start(self):
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        return self.launch(["prometheus", *options, f"--web.listen-address=127.0.0.1:{self.port}"])

    def query(self, expression):
        return (
            self.client.get("/api/v1/query", params={"query": expression})
            .raise_for_status()
            .json()["data"]["result"]
        )


class PgBouncer(Process):
    """In transaction mode, with so few connections that its clients must share them."""

    def __init__(self, postgres):
        super().__init__()
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )

    def start(self):
        user = ["--user=postgres"] if os.geteuid() == 0 else []  # It refuses to run as root.
        return self.launch([shutil.which("pgbouncer") or "/usr/sbin/pgbouncer", *user, "pgbouncer.ini"])

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        return "process up" in self.log
