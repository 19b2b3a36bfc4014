"""A trained model with all its parts, ready to answer."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from app.arrays import Files
from app.bundle.folder import read_folder
from app.counterfactuals.explainer import Explainer
from app.eventlog.engine_rows import Routing
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.predictor.curves import Curves
from app.predictor.predictor import Predictor
from app.predictor.processing_time.model import ProcessingTime

EXAMPLES, ROUTING = "examples.json", "routing.json"
EXAMPLES_JSON = TypeAdapter(tuple[Trace, ...])


@dataclass(frozen=True, eq=False)
class Bundle:
    path: Path
    version: str
    trained_at: datetime
    task: Task
    quality: dict[str, Any]
    files: Files
    predictor: Predictor
    explainer: Explainer
    processing_time: ProcessingTime | None
    curves: Curves
    examples: tuple[Trace, ...]
    routing: Routing

    @cached_property
    def name(self) -> str:
        return self.task.name


def load_bundle(path: Path) -> Bundle:
    manifest, files = read_folder(path)
    predictor = Predictor.from_files(files, manifest.task)
    return Bundle(
        path=path,
        version=manifest.version,
        trained_at=manifest.trained_at,
        task=manifest.task,
        quality=manifest.quality,
        files=files,
        predictor=predictor,
        explainer=Explainer(files, manifest.task, predictor),
        processing_time=ProcessingTime.from_files(files),
        curves=Curves.from_files(files),
        examples=EXAMPLES_JSON.validate_json(files[EXAMPLES]),
        routing=Routing.model_validate_json(files.get(ROUTING, b"{}")),
    )
