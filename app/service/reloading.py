"""Picking up bundles that were trained while the server runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from app.bundle.bundle import Bundle, load_bundle
from app.bundle.folder import bundle_folders, read_version
from app.errors import DamagedBundle
from app.service.models import Models

log = logging.getLogger(__name__)


class Reloader:
    def __init__(self, folder: Path, models: Models, install: Callable[[Bundle], Awaitable[None]]) -> None:
        self._folder, self._models, self._install = folder, models, install
        self.refused: dict[Path, list[tuple[str, int]]] = {}
        """Each folder that cannot be served, with its files' times: it is tried again when they change."""

    async def look(self) -> None:
        """A model whose folder is gone, or damaged, goes on serving from memory."""
        for bundle in await asyncio.to_thread(self._new_bundles):
            await self._install(bundle)

    def _new_bundles(self) -> list[Bundle]:
        folders = bundle_folders(self._folder)
        self.refused = {folder: stamp for folder, stamp in self.refused.items() if stamp == _stamp(folder)}
        bundles: dict[str, Bundle] = {}
        for folder in folders:
            if folder not in self.refused and (bundle := self._load_if_new(folder)):
                bundles.setdefault(bundle.name, bundle)
        return list(bundles.values())

    def _load_if_new(self, folder: Path) -> Bundle | None:
        stamp = _stamp(folder)
        try:
            if read_version(folder) in (model.bundle.version for model in self._models):
                return None
            bundle = load_bundle(folder)
            served = self._models.find(bundle.name)
            if served and served.bundle.path != bundle.path and served.bundle.path.exists():
                raise DamagedBundle(f"{served.bundle.path} already holds a model named {bundle.name!r}")
        except Exception as error:  # Whatever is wrong with one folder must not hold up the others.
            log.error("Not serving %s: %s", folder, error)
            self.refused[folder] = stamp
            return None
        return bundle


def _stamp(folder: Path) -> list[tuple[str, int]]:
    return sorted((file.name, file.stat().st_ctime_ns) for file in folder.glob("*"))
