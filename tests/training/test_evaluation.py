import shutil
from copy import copy
from datetime import UTC, datetime
from pathlib import Path

import pytest

from app.bundle.bundle import load_bundle
from app.bundle.fingerprints import FINGERPRINTS, fingerprints
from app.counterfactuals.fit import quality as counterfactual_quality
from app.demo.files import write_demo
from app.errors import InvalidLog
from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.labels.labelling import label_log
from app.progress import silent
from app.training.evaluation import ALL_LEARNED, MAYBE_LEARNED, evaluate
from app.training.report import print_quality


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(counterfactual_quality, "MOST_FACTUALS", 1)
    task = read_task(write_demo(tmp_path, cases=80, seed=9))
    return read_log(task.log, task.columns)


def having_learned(bundle, cases):
    learned = copy(bundle)
    learned.files = {**bundle.files, FINGERPRINTS: fingerprints(case.trace for case in cases)}
    return learned


def test_training_cases_are_left_out(demo_bundle, log):
    cases = label_log(demo_bundle.task, log).cases
    account = evaluate(having_learned(demo_bundle, cases[:20]), log, "log.csv", silent)["cases"]
    assert (account["dropped"]["seen in training"], account["held_out"]) == (20, len(cases) - 20)


def test_two_models_meet_on_later_cases_that_neither_has_seen(demo_bundle, log, capsys):
    cases = sorted(label_log(demo_bundle.task, log).cases, key=lambda case: case.started_at)
    since = datetime.fromtimestamp(cases[3].started_at, UTC)
    new, old = having_learned(demo_bundle, cases[:5]), having_learned(demo_bundle, cases[4:7])
    print_quality(quality := evaluate(new, log, "log.csv", silent, since, old, top=2))
    comparison, mean = quality["comparison"], quality["mornings"]["mean"]
    assert (quality["cases"]["dropped"]["seen in training"], comparison["cases"]) == (4, len(cases) - 7)
    assert (comparison["result"], comparison["measures"][0]["interval"]) == ("unclear", [0, 0])
    assert comparison["measures"][0]["model"] == quality["outcome"]["auc"]
    assert mean["model"] == mean["against"] > mean["random"]
    assert capsys.readouterr().out.strip().endswith(comparison["verdict"])
    with pytest.raises(InvalidLog, match="seen in training by one of the two"):
        evaluate(new, log, "log.csv", silent, against=having_learned(demo_bundle, cases[5:]))


def test_the_training_log_is_not_called_held_out(demo_bundle, log, capsys):
    bundle = having_learned(demo_bundle, label_log(demo_bundle.task, log).cases)
    print_quality(quality := evaluate(bundle, log, "log.csv", silent))
    assert quality["outcome"]["verdict"].startswith(ALL_LEARNED)
    assert "Held-out cases" not in capsys.readouterr().out


def test_a_released_bundle_shows_its_quality_and_is_evaluated_beside_its_own_baseline(log, tmp_path, capsys):
    shutil.unpack_archive(Path(__file__).parents[1] / "releases/format-1.tar.xz", tmp_path, filter="data")
    bundle = load_bundle(next(tmp_path.glob("models/*/manifest.json")).parent)
    print_quality(bundle.quality)
    assert bundle.quality["outcome"]["verdict"] in capsys.readouterr().out
    quality = evaluate(bundle, log, "log.csv", silent)
    assert quality["outcome"]["verdict"].startswith(MAYBE_LEARNED)
    assert "last activity" in quality["baseline"]
    assert quality["outcome"]["baseline_auc"] > 0.5
