"""Picking up bundles that were trained while the server runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path

from app.bundle.bundle import Bundle
from app.bundle.folder import read_version
from app.service.models import Models, folders_by_name

log = logging.getLogger(__name__)


class Reloader:
    def __init__(
        self,
        folder: Path,
        models: Models,
        load: Callable[[Path], Bundle],
        install: Callable[[Bundle], Awaitable[None]],
    ) -> None:
        self._folder, self._models, self._load, self._install = folder, models, load, install
        self._duplicates: set[Path] = set()
        self._damaged: dict[Path, list[tuple[str, int]]] = {}
        """Each folder that failed to load, with its files' times: it is tried again when they change."""

    @property
    def refused(self) -> set[Path]:
        return self._duplicates.union(self._damaged)

    async def look(self) -> None:
        """A model whose folder is gone, or damaged, goes on serving from memory."""
        for bundle in await asyncio.to_thread(self._new_bundles):
            await self._install(bundle)

    def _new_bundles(self) -> list[Bundle]:
        folders = folders_by_name(self._folder)
        self._report_duplicates(folders)
        self._damaged = {folder: stamp for folder, stamp in self._damaged.items() if stamp == _stamp(folder)}
        untried = [folder for folder, *_ in folders.values() if folder not in self._damaged]
        return [bundle for folder in untried if (bundle := self._load_if_new(folder))]

    def _report_duplicates(self, folders: dict[str, list[Path]]) -> None:
        duplicates = {folder: name for name, held in folders.items() for folder in held[1:]}
        for folder, name in duplicates.items():
            if folder not in self._duplicates:
                log.error("Not serving %s: the model %r is served from %s", folder, name, folders[name][0])
        self._duplicates = set(duplicates)

    def _load_if_new(self, folder: Path) -> Bundle | None:
        stamp = _stamp(folder)
        try:
            if read_version(folder) in (model.bundle.version for model in self._models):
                return None
            return self._load(folder)
        except Exception as error:  # Whatever is wrong with one folder must not hold up the others.
            log.error("Not serving %s: %s", folder, error)
            self._damaged = self._damaged | {folder: stamp}  # A new dict: another thread may be reading it.
            return None


def _stamp(folder: Path) -> list[tuple[str, int]]:
    return sorted((file.name, file.stat().st_ctime_ns) for file in folder.glob("*"))
