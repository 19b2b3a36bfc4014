"""The models being served."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from app.bundle.bundle import Bundle, load_bundle
from app.bundle.folder import bundle_folders
from app.errors import InvalidRequest, InvalidSettings, UnknownModel
from app.predictor.predictor import Predictor
from app.store.calibrations import Calibration


class Model(NamedTuple):
    """A bundle under one calibration. A request keeps the one it started with, whatever is swapped in."""

    bundle: Bundle
    predictor: Predictor
    calibration: Calibration | None = None

    @property
    def revision(self) -> int:
        return self.calibration.revision if self.calibration else 0

    @property
    def calibration_name(self) -> str:
        return f"feedback-{self.revision}" if self.calibration else "trained"


def calibrated(bundle: Bundle, calibration: Calibration | None) -> Model:
    if calibration is None:
        return Model(bundle, bundle.predictor)
    return Model(bundle, bundle.predictor.adapted(orjson.loads(calibration.state)), calibration)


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


def load_bundles(folder: Path) -> list[Bundle]:
    bundles: dict[str, Bundle] = {}
    for bundle in map(load_bundle, bundle_folders(folder) if folder.is_dir() else ()):
        if other := bundles.get(bundle.name):
            raise InvalidSettings(f"{other.path} and {bundle.path} both hold a model named {bundle.name!r}")
        bundles[bundle.name] = bundle
    if not bundles:
        raise InvalidSettings(f"There is no bundle directly under {folder}: run `counterflow train` first")
    return list(bundles.values())
