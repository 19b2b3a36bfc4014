"""What a released version stored opens whole, and gives the answers that it gave then.

Each archive holds a bundle trained on simulated cases, a SQLite database with feedback, and the answers.
Add one for each new format with `archive.py`, and never rewrite one.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.api.traces import AT_RISK, answer
from tests.releases.archive import ask
from tests.servers import Server, eventually

ARCHIVES = Path(__file__).parent
first_release = pytest.mark.parametrize("stored", ["format-1.tar.xz"], indirect=True)


@pytest.fixture(scope="module", params=sorted(path.name for path in ARCHIVES.glob("*.tar.xz")))
def stored(request, tmp_path_factory):
    shutil.unpack_archive(ARCHIVES / request.param, folder := tmp_path_factory.mktemp("stored"))
    database = f"sqlite:///{folder}/counterflow.db"
    with Server(folder / "models", database_url=database, revised_plus_processes=1) as server:
        yield server.client, json.loads((folder / "answers.json").read_text())


def assert_holds(now, then):
    """Keys may have been added, and another processor rounds differently."""
    if isinstance(then, dict):
        for key in then.keys() - {"request_id"}:
            assert_holds(now[key], then[key])
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, rel=1e-3, abs=1e-5) if isinstance(then, float) else then)


def unchanged_part(question, archive):
    """Since 0.4.0 an option's figures are bounded by the risk, and fewer are offered. The advice stays."""
    then = question["answer"]
    if (archive, question["path"]) != ("0.3.0.tar.xz", "/recommend"):
        return then
    kept = {key: value for key, value in then.items() if key != "options"}
    if advised := then["recommendation"]:
        kept["recommendation"] = {key: advised[key] for key in ("kind", "activity", "resource", "evidence")}
    return kept


def test_the_answers_are_those_of_the_release(stored, request):
    client, questions = stored
    for each in questions:
        assert_holds(ask(client, each), unchanged_part(each, request.node.callspec.params["stored"]))
    assert answer(client.get("/audit/latest"))["calibration"] == "feedback-30"


@first_release
def test_the_open_cases_become_stored_cases(stored):
    client, _ = stored

    def ids(rows):
        return {row["case_id"] for row in rows}

    asked = ids(answer(client.get("/uncertainty/cases?limit=1000")))
    assert asked
    eventually(lambda: ids(answer(client.get("/cases?limit=1000"))["items"]) == asked, seconds=20)


@first_release
def test_recommend_says_that_the_model_must_be_trained_again(stored):
    reply = answer(stored[0].post("/recommend", json={"events": AT_RISK, "what_if": True}))
    assert (reply["options"], reply["none_because"]["code"]) == ([], "not_trained")


@pytest.mark.parametrize("method", ["search", "revised_plus"])
def test_both_methods_still_explain(stored, method):
    client, _ = stored
    events = [*AT_RISK, "Final review", "Withdrawn"]
    body = {"events": events, "finished": True, "method": method, "budget_ms": 60_000, "what_if": True}
    explanation = answer(client.post("/explain", json=body))
    assert explanation["counterfactuals"] or explanation["none_because"]["code"] == "not_foreseen"
