"""What /predict is compared with: MLServer, with our network or our predictor, and an empty route."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel

from app.bundle.bundle import Bundle
from app.eventlog.trace import Trace
from app.networks.inputs import Moments, read_moments
from app.networks.steps import tabulate
from app.prediction.predictor import Predictor
from benchmarks.servers import CACHE
from tests.servers import Process, environment, free_port

CHECKOUT = Path(__file__).parents[2]
MLSERVER = CACHE / "mlserver"


class Body(BaseModel):
    case_id: str
    events: list[dict[str, Any]]
    attributes: dict[str, Any] = {}
    finished: bool = False


bare = FastAPI()


@bare.post("/predict")
async def count_events(body: Body) -> dict[str, int]:
    return {"events": len(body.events)}


class BareServer(Process):
    ready_path = "/openapi.json"

    def start(self) -> Process:
        options = ["--port", self.port, "--no-access-log", "--app-dir", CHECKOUT]
        return self.launch([sys.executable, "-m", "uvicorn", f"{__name__}:bare", *options])


class MLServer(Process):
    """One process, with no audit log and no keys. `runtime` names a class of `runtimes`."""

    ready_path = "/v2/models/peer/ready"
    predict_path = "/v2/models/peer/infer"

    def __init__(self, bundle: Path, runtime: str, **batching: float) -> None:
        super().__init__()
        implementation = f"benchmarks.serving.runtimes.{runtime}"
        self.model = {"name": "peer", "implementation": implementation, "parameters": {"uri": str(bundle)}}
        self.model |= batching

    def start(self) -> Process:
        _install_mlserver()
        ports = {"http_port": self.port, "grpc_port": free_port(), "metrics_port": free_port()}
        settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False, **ports}
        (self.folder / "settings.json").write_text(json.dumps(settings))
        (self.folder / "model-settings.json").write_text(json.dumps(self.model))
        variables = {"PYTHONPATH": f"{MLSERVER}{os.pathsep}{CHECKOUT}", "OMP_NUM_THREADS": "1"}
        return self.launch([MLSERVER / "bin" / "mlserver", "start", "."], environment() | variables)


def as_tensors(bundle: Bundle, trace: Trace) -> dict[str, Any]:
    encoding, first = bundle.part(Predictor).encoding, np.array([0])
    table = tabulate(encoding, [trace])
    moments = Moments(first, table.length, np.zeros(1), np.zeros(1, bool))
    inputs, _ = read_moments(encoding, table.padded(first), table.started_at, moments)
    return {"inputs": [_tensor(name, array) for name, array in inputs._asdict().items()]}


def as_text(body: dict[str, Any]) -> dict[str, Any]:
    """The body of /predict, in the envelope that MLServer's protocol needs."""
    return {"inputs": [{"name": "body", "shape": [1, 1], "datatype": "BYTES", "data": [json.dumps(body)]}]}


def _tensor(name: str, array: np.ndarray) -> dict[str, Any]:
    datatype = "INT64" if array.dtype.kind == "i" else "FP32"
    return {"name": name, "shape": array.shape, "datatype": datatype, "data": array.ravel().tolist()}


def _install_mlserver() -> None:
    """In a folder of its own, as it pins an older FastAPI. It runs on our Python, though it claims not to."""
    if not MLSERVER.exists():
        options = [
            "--target",
            MLSERVER,
            "--ignore-requires-python",
            "--only-binary",
            ":all:",
            "--no-warn-conflicts",
        ]
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", *options, "mlserver==1.7.1"], check=True
        )
