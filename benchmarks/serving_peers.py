"""What /predict is compared with: MLServer running the same network, and a route that does nothing."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import version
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
from tests.servers import Process, environment, free_port

MLSERVER = Path(__file__).with_name(".cache") / "mlserver"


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
        options = ["--port", self.port, "--no-access-log", "--app-dir", Path(__file__).parent.parent]
        return self.launch([sys.executable, "-m", "uvicorn", f"{__name__}:bare", *options])


class MLServer(Process):
    """One process, with no audit log, keys, calibration or encoding: its callers send tensors."""

    ready_path = "/v2/models/network/ready"
    predict_path = "/v2/models/network/infer"

    def __init__(self, bundle: Bundle) -> None:
        super().__init__()
        self.bundle = bundle

    def start(self) -> Process:
        _install_mlserver()
        for name in ("predictor.onnx", "dropout.safetensors"):
            (self.folder / name).write_bytes(self.bundle.files[name])
        shutil.copy(Path(__file__).with_name("serving_mlserver.py"), self.folder)
        ports = {"http_port": self.port, "grpc_port": free_port(), "metrics_port": free_port()}
        settings = {"host": "127.0.0.1", "parallel_workers": 0, "debug": False, **ports}
        model = {"name": "network", "implementation": "serving_mlserver.Network"}
        (self.folder / "settings.json").write_text(json.dumps(settings))
        (self.folder / "model-settings.json").write_text(json.dumps(model))
        return self.launch([MLSERVER / "bin" / "mlserver", "start", "."], environment())

    def body(self, trace: Trace) -> dict[str, Any]:
        encoding, first = self.bundle.part(Predictor).encoding, np.array([0])
        table = tabulate(encoding, [trace])
        moments = Moments(first, table.length, np.zeros(1), np.zeros(1, bool))
        inputs, _ = read_moments(encoding, table.padded(first), table.started_at, moments)
        return {"inputs": [_tensor(name, array) for name, array in inputs._asdict().items()]}


def _tensor(name: str, array: np.ndarray) -> dict[str, Any]:
    datatype = "INT64" if array.dtype.kind == "i" else "FP32"
    return {"name": name, "shape": array.shape, "datatype": datatype, "data": array.ravel().tolist()}


def _install_mlserver() -> None:
    """In an environment of its own: it pins older versions of FastAPI and pydantic."""
    if not (MLSERVER / "bin" / "mlserver").exists():
        packages = ["mlserver==1.7.1", f"onnxruntime=={version('onnxruntime')}", "safetensors", "httptools"]
        subprocess.run([sys.executable, "-m", "venv", "--upgrade-deps", MLSERVER], check=True)
        subprocess.run([MLSERVER / "bin" / "pip", "install", "-q", *packages], check=True)
