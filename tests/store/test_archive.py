from concurrent.futures import ThreadPoolExecutor

import pytest

from app.audit import archive, retention
from app.bundle.bundle import load_bundle
from app.bundle.folder import write_folder
from app.errors import NotFound
from app.store import journal, tables
from tests.store.entries import entry, rows

DAY = 86_400


@pytest.fixture
def trained(demo_task, tmp_path):
    def train(weights):
        write_folder(tmp_path / "demo", demo_task, {}, {"network.onnx": weights})
        return load_bundle(tmp_path / "demo")

    return train


def serve(database, bundle, day):
    with database.writing() as connection:
        archive.keep(connection, bundle, day * DAY)


def test_a_version_that_replicas_served_outlives_its_folder_and_can_be_put_back(database, trained):
    old = trained(b"\x00old")
    with ThreadPoolExecutor(3) as replicas:
        list(replicas.map(lambda _: serve(database, old, 1), range(3)))
    trained(b"new")
    restored = archive.restore(database, old.version, old.path)
    assert (restored.version, restored.trained_at, restored.files) == (old.version, old.trained_at, old.files)
    with pytest.raises(NotFound, match=old.version):
        archive.restore(database, "misspelt", old.path)


def test_a_purge_keeps_the_versions_that_are_served_or_named(database, trained):
    unused, named, idle = trained(b"1"), trained(b"2"), trained(b"3")
    for bundle, day in ((unused, 1), (named, 1), (idle, 1), (idle, 99.9)):
        serve(database, bundle, day)
    for versions, day in ((unused.version, 1), (f"other,{named.version}", 100)):
        made = entry(time=day * DAY)
        journal.commit(database, [made._replace(audit=made.audit._replace(model_version=versions))])
    assert retention.purge(database, days=0.01, now=100 * DAY)["versions"] == 1
    for table in (tables.versions, tables.version_files):
        assert {row.version for row in rows(database, table)} == {named.version, idle.version}
