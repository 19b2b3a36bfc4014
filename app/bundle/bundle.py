"""A trained model, as its folder holds it."""

from pathlib import Path

from app.arrays import Files
from app.bundle.folder import Manifest, read_folder
from app.bundle.parts import Parts
from app.eventlog.engine_rows import Routing

ROUTING = "routing.json"


class Bundle(Parts):
    def __init__(self, path: Path, manifest: Manifest, files: Files) -> None:
        super().__init__(manifest.task, files)
        self.path, self.name, self.version = path, manifest.task.name, manifest.version
        self.trained_at, self.quality = manifest.trained_at, manifest.quality
        self.manifest_text = manifest.text
        self.routing = Routing.model_validate_json(files.get(ROUTING, b"{}"))


def load_bundle(path: Path) -> Bundle:
    return Bundle(path, *read_folder(path))
