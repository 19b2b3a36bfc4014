import json
import shutil

import pytest

from app.bundle import folder
from app.bundle.bundle import load_bundle
from app.bundle.folder import MANIFEST, bundle_folders, read_folder, require_writable, write_folder
from app.errors import CannotTrain, DamagedBundle
from app.prediction.examples import ExampleTraces
from app.prediction.predictor import Predictor
from tests.cases import task

OLD, NEW = {"a.onnx": b"old", "b.json": b"{}"}, {"a.onnx": b"new", "c.json": b"[]"}


@pytest.fixture
def bundle(tmp_path):
    write_folder(tmp_path / "loans", task(), {}, OLD)
    return tmp_path / "loans"


def rewrite_manifest(bundle, **changes):
    (bundle / MANIFEST).write_text(json.dumps(json.loads((bundle / MANIFEST).read_text()) | changes))


DAMAGE = {
    "a changed file": lambda bundle: next(bundle.glob("*.onnx")).write_bytes(b"odd"),
    "a lost file": lambda bundle: next(bundle.glob("b.*")).unlink(),
    "a lost manifest": lambda bundle: (bundle / MANIFEST).unlink(),
    "a manifest cut short": lambda bundle: (bundle / MANIFEST).write_text('{"version": '),
    "an edited manifest": lambda bundle: rewrite_manifest(bundle, quality={"auc": 1}),
    "a file outside it": lambda bundle: rewrite_manifest(bundle, files={"../other": "0" * 64}),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_refused_with_the_bundles_name(bundle, damage):
    DAMAGE[damage](bundle)
    assert bundle_folders(bundle.parent) == [bundle]
    with pytest.raises(DamagedBundle, match="loans is damaged"):
        read_folder(bundle)


def test_a_later_format_is_refused_as_such(bundle):
    rewrite_manifest(bundle, format_version=99)
    with pytest.raises(DamagedBundle, match="format 99"):
        read_folder(bundle)


def test_a_new_bundle_replaces_the_old_files_and_no_others(bundle):
    version = read_folder(bundle)[0].version
    (bundle / "notes.txt").write_text("mine")
    write_folder(bundle, task(), {}, NEW)
    manifest, files = read_folder(bundle)
    assert files == NEW and manifest.version != version
    assert sorted(path.name.split(".")[0] for path in bundle.iterdir()) == ["a", "c", "manifest", "notes"]


@pytest.mark.parametrize("written", [0, 1, 2])
def test_a_full_disk_at_any_point_leaves_the_previous_bundle_whole(bundle, monkeypatch, written):
    syncs = iter(range(written))

    def fsync(_):
        if next(syncs, None) is None:
            raise OSError("No space left on device")

    monkeypatch.setattr(folder.os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        write_folder(bundle, task(), {}, NEW)
    assert read_folder(bundle)[1] == OLD


def test_another_programs_manifest_is_not_overwritten(tmp_path):
    (tmp_path / MANIFEST).write_text('{"name": "a web app"}')
    with pytest.raises(CannotTrain, match="does not belong to a bundle"):
        require_writable(tmp_path)


def test_a_bundle_holds_no_pickle_no_case_id_and_no_path(demo_bundle):
    for path in demo_bundle.path.iterdir():
        assert path.suffix in (".json", ".onnx", ".safetensors", ".bin")
        assert b"L-00" not in path.read_bytes()
    assert demo_bundle.task.log.path.parent.name == ""


def test_a_copy_opens_anywhere_and_answers_the_same(demo_bundle, tmp_path):
    copy = load_bundle(shutil.copytree(demo_bundle.path, tmp_path / "copy"))
    assert copy.version == demo_bundle.version
    assert copy.part(Predictor).predict(copy.part(ExampleTraces).traces) == demo_bundle.part(
        Predictor
    ).predict(copy.part(ExampleTraces).traces)
