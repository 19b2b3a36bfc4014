"""A bundle's folder: a manifest, and the files whose hashes it lists.

Each file's name holds its hash and the manifest is replaced last, in one step. A crash while writing
therefore leaves the previous bundle whole.
"""

import hashlib
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field, ValidationError

from app.arrays import Files
from app.errors import CannotTrain, DamagedBundle
from app.eventlog.task import Task

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class Manifest(BaseModel):
    format_version: int
    version: str
    trained_at: datetime
    task: Task
    quality: dict[str, Any]
    files: dict[FileName, Digest]
    text: bytes
    """As it was written. A later release would spell the task differently, and so change the version."""


def write_folder(folder: Path, task: Task, quality: dict[str, Any], files: Files) -> None:
    rules = task.actions.rules
    content = {
        "format_version": FORMAT_VERSION,
        # Where the log lay is no business of whoever reads the model's card.
        "task": task.with_paths(Path(task.log.path.name), rules and Path(rules.name)).model_dump(mode="json"),
        "quality": quality,
        "files": {name: _digest(data) for name, data in files.items()},
    }
    content = orjson.loads(orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY))
    manifest = {
        "version": _version(content),
        "trained_at": datetime.now(UTC).replace(microsecond=0),
        **content,
    }
    write_files(folder, {**files, MANIFEST: orjson.dumps(manifest, option=orjson.OPT_INDENT_2)})


def write_files(folder: Path, files: Files) -> None:
    """Replace the folder's bundle with these files, among which is their manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    previous = _listed_files(folder)
    for name, data in files.items():
        if name != MANIFEST:
            _write(folder / _stored_name(name, _digest(data)), data)
    _write(folder / MANIFEST, files[MANIFEST])
    for path in previous - _listed_files(folder):
        path.unlink(missing_ok=True)


def read_folder(folder: Path) -> tuple[Manifest, Files]:
    manifest = read_manifest(folder)
    files = {}
    for name, digest in manifest.files.items():
        path = folder / _stored_name(name, digest)
        files[name] = _read(path)
        if _digest(files[name]) != digest:
            raise _damaged(folder, f"{path.name} does not match its hash")
    return manifest, files


def read_manifest(folder: Path) -> Manifest:
    try:
        content = orjson.loads(text := _read(folder / MANIFEST))
        if isinstance(content, dict) and content.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise DamagedBundle(
                f"The bundle {folder} has format {content['format_version']}, and this release of "
                f"counterflow reads format {FORMAT_VERSION}"
            )
        manifest = Manifest.model_validate({**content, "text": text})
    except (orjson.JSONDecodeError, TypeError, ValidationError) as error:
        raise _damaged(folder, f"{MANIFEST} is not a whole manifest") from error
    if _version(content) != manifest.version:
        raise _damaged(folder, f"{MANIFEST} does not match its hash")
    return manifest


def read_version(folder: Path) -> str:
    return read_manifest(folder).version


def bundle_folders(models: Path) -> list[Path]:
    """The bundles directly under `models`. One that has lost its manifest counts, so that it is reported."""
    return sorted({path.parent for pattern in (MANIFEST, "*.onnx") for path in models.glob(f"*/{pattern}")})


def require_writable(folder: Path) -> None:
    """Fail before training, not after it."""
    manifest = folder / MANIFEST
    if (
        manifest.exists()
        and not any(folder.glob("*.onnx"))
        and b"format_version" not in manifest.read_bytes()
    ):
        raise CannotTrain(
            f"{manifest} does not belong to a bundle and would be overwritten; choose another --out"
        )
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise CannotTrain(f"Cannot write the bundle to {folder}: {existing} is not a writable folder")


def _version(content: dict[str, Any]) -> str:
    """The same log, task and seed give the same version, whenever they are trained."""
    lasting = {key: value for key, value in content.items() if key not in ("version", "trained_at")}
    return _digest(orjson.dumps(lasting, option=orjson.OPT_SORT_KEYS))[:16]


def _listed_files(folder: Path) -> set[Path]:
    try:
        return {folder / _stored_name(*entry) for entry in read_manifest(folder).files.items()}
    except DamagedBundle:
        return set()


def _stored_name(name: str, digest: str) -> str:
    return f"{Path(name).stem}.{digest[:8]}{Path(name).suffix}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _write(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def _read(path: Path) -> bytes:
    if not path.parent.is_dir():
        raise DamagedBundle(f"There is no bundle at {path.parent}")
    try:
        return path.read_bytes()
    except OSError as error:
        raise _damaged(path.parent, f"cannot read {path.name} ({error.strerror})") from error


def _damaged(folder: Path, cause: str) -> DamagedBundle:
    return DamagedBundle(f"The bundle {folder} is damaged: {cause}. Restore it or train it again.")
