"""The models being served."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from app.bundle.bundle import Bundle, load_bundle
from app.bundle.folder import bundle_folders, read_manifest
from app.bundle.parts import Part
from app.errors import DamagedBundle, InvalidRequest, InvalidSettings, UnknownModel
from app.store.records import CalibrationState


class Model(NamedTuple):
    """A bundle under one calibration. A request keeps the one it started with, whatever is swapped in."""

    bundle: Bundle
    calibration: CalibrationState | None = None

    @property
    def revision(self) -> int:
        return self.calibration.revision if self.calibration else 0

    @property
    def calibration_name(self) -> str:
        return f"feedback-{self.revision}" if self.calibration else "trained"


class Models:
    def __init__(self) -> None:
        self._by_name: dict[str, Model] = {}

    def __iter__(self) -> Iterator[Model]:
        return iter(list(self._by_name.values()))

    @property
    def names(self) -> list[str]:
        return sorted(self._by_name)

    def put(self, model: Model) -> None:
        self._by_name[model.bundle.name] = model

    def find(self, name: str | None) -> Model | None:
        """With one model loaded, a request need not name it."""
        if name is None:
            return next(iter(self._by_name.values())) if len(self._by_name) == 1 else None
        return self._by_name.get(name)

    def get(self, name: str | None) -> Model:
        if model := self.find(name):
            return model
        loaded = ", ".join(self.names)
        if name is None:
            raise InvalidRequest(f"model: several are loaded, so name one of {loaded}")
        raise UnknownModel(f"model: {name!r} is not loaded; choose from {loaded}")


def folders_by_name(models: Path) -> dict[str, list[Path]]:
    """The folders that hold each model. The first serves: the one named after it, or else the last trained.

    The rule looks only at the disk, so workers agree whenever they started.
    """
    folders = defaultdict(list)
    for folder in bundle_folders(models):
        name, trained_at = _name_and_age(folder)
        folders[name].append((folder.name != name, -trained_at, folder))
    return {name: [folder for *_, folder in sorted(held)] for name, held in folders.items()}


def load_whole(folder: Path, parts: Sequence[type[Part]]) -> Bundle:
    """With its parts, so that no request has to load one or finds it damaged."""
    bundle = load_bundle(folder)
    for kind in parts:
        bundle.find(kind)
    return bundle


def load_bundles(models: Path, load: Callable[[Path], Bundle] = load_bundle) -> list[Bundle]:
    bundles = [load(folder) for folder, *_ in folders_by_name(models).values()]
    if not bundles:
        raise InvalidSettings(f"There is no bundle directly under {models}: run `counterflow train` first")
    return bundles


def _name_and_age(folder: Path) -> tuple[str, float]:
    try:
        manifest = read_manifest(folder)
    except DamagedBundle:
        return folder.name, 0  # A backup must not take over while the model's own folder is being written.
    return manifest.task.name, manifest.trained_at.timestamp()
