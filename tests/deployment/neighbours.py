"""PgBouncer; and nginx and Prometheus, run from deploy/ with only addresses, paths and pace changed."""

import os
import shutil
import ssl
import subprocess
from pathlib import Path

import httpx

from tests.servers import Process

DEPLOY = Path(__file__).parents[2] / "deploy"


def adapted(name, changes):
    text = (DEPLOY / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


class Nginx(Process):
    def __init__(self, ports, prefix=None):
        """With a prefix, it also speaks TLS."""
        super().__init__()
        changes = {
            ":8001 ": f":{ports[0]} ",
            ":8002 ": f":{ports[1]} ",
            ":8080;": f":{self.port};",
        }
        if prefix:
            changes |= self._secure(prefix)
        site = adapted("nginx.conf", changes | {"/var/log/nginx": self.folder})
        scratch = " ".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
        )
        main = "daemon off; master_process off; pid pid; error_log stderr; events {}"
        (self.folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {scratch}\n{site} }}")

    def start(self):
        return self.launch(
            [shutil.which("nginx") or "/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf"]
        )

    def _secure(self, prefix):
        """Make a certificate and a client that trusts it. Returns the changes to nginx.conf."""
        command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
        command += " -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)
        self.url = f"https://127.0.0.1:{self.port}{prefix}"
        trust = ssl.create_default_context(cafile=self.folder / "cert.pem")
        self.client = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=trust)
        return {
            ":8080;": f":{self.port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;",
            "location / {": f"location {prefix}/ {{",
            "http://counterflow;": "http://counterflow/;",
        }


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
