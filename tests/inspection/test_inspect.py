import json
import tomllib

import polars as pl
import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.errors import CounterflowError
from app.eventlog.task import read_task
from tests.eventlog.samples import EXPORTS, csv_text, dated
from tests.servers import counterflow


def inspect(*arguments):
    result = CliRunner().invoke(cli, ["inspect", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def file(tmp_path):
    def file(content, name="log.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return file


def test_json_says_what_was_read(file):
    rows = "1,B,2026-03-02 10:00+01:00\n1,A,2026-03-01\n2,A,2026-03-01\n3,A,2026-03-01\n"
    found = json.loads(inspect(file("case,activity,timestamp\n" + rows), "--json"))
    assert (found["cases"], found["events"], found["activities"]) == (3, 4, 2)
    assert (found["first"], found["last"]) == ("2026-03-01T00:00:00+00:00", "2026-03-02T09:00:00+00:00")
    assert found["variants"] == [{"activities": ["A"], "cases": 2}, {"activities": ["A", "B"], "cases": 1}]


def test_the_draft_finds_the_demos_own_task_and_leaves_hindsight_out(demo_task, tmp_path):
    cells = pl.read_csv(demo_task.log.path, infer_schema=False).with_row_index("Line")
    cells.with_columns(Ending=pl.last("Activity").over("Case ID"), Site=1).write_csv(tmp_path / "export.csv")
    text = inspect(tmp_path / "export.csv", "--out", tmp_path / "models/draft.toml")
    draft = read_task(tmp_path / "models/draft.toml")
    assert draft.log.path.samefile(tmp_path / "export.csv")
    assert set(draft.log.finished_when) == set(demo_task.log.finished_when)
    assert set(draft.outcome.activity) == set(demo_task.outcome.activity)
    assert draft.features.attributes == demo_task.features.attributes
    assert "Left out: 'Ending' tells the outcome" in text
    assert "training would use" in inspect(tmp_path / "models/draft.toml")


def test_a_label_is_the_first_candidate_and_comes_with_its_rate(file):
    rows = [(case, step, "regular" if case % 4 else "deviant") for case in range(40) for step in "AB"]
    found = json.loads(inspect(file(csv_text([("case", "activity", "label"), *rows])), "--json"))
    outcome = {"attribute": "label", "equals": "deviant"}
    assert found["outcomes"][0] == {"outcome": outcome, "cases": 10, "rate": 0.25}
    assert tomllib.loads(found["task"])["outcome"] == outcome


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (dated("2026-03-01", "2026-03-02"), "Most cases have a single event"),
        (dated("1900-01-01", *["2026-03-01"] * 40), "years away from the rest: 1"),
        (dated("2199-01-01"), "in the future"),
        ("case,activity\n1,Pay\n1,pay\n", "'Pay' and 'pay' count as two activities"),
        ("case,activity,date\n1,A,2026-03-01\n1,A,2026-03-01\n", "repeat the one before"),
        ("case,activity,x\n1,A,1.200\n1,B,3\n".replace(",", ";"), "'x' cannot be a feature as it is"),
    ],
    ids=range(6),
)
def test_what_looks_wrong_is_said(file, content, warning):
    assert warning in inspect(file(content))


def test_names_from_the_log_stay_text_in_the_draft(file):
    name = 'Cancel"\nname = "x\x1b[2J\\ 😀'
    rows = [(case, step) for case in range(20) for step in ("A", name if case % 2 else "B")]
    text = inspect(file(csv_text([("case", "activity"), *rows])))
    assert tomllib.loads(text)["outcome"] == {"activity": [name]}
    assert "\x1b" not in text


def test_a_task_is_checked_against_its_log(file):
    file("case,activity\n1,Declined\n")
    task = 'name = "t"\n[log]\npath = "log.csv"\n[outcome]\nactivity = "{}"'
    text = inspect(file(task.format("Lost"), "t.toml"))
    assert "'Lost', which never occurs" in text and "at least 10 cases of each class" in text
    assert "would refuse this task" in inspect(file(task.format("Decline"), "t.toml"))


def test_an_edited_task_is_never_overwritten(file):
    with pytest.raises(CounterflowError, match="exists already"):
        inspect(file("case,activity\n1,A\n"), "--out", file("mine", "t.toml"))


def test_a_refusal_names_the_option_that_settles_it_and_the_draft_keeps_that(file):
    log = file(dated("01/02/2020", "05/02/2020"))
    run = counterflow("inspect", log)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert "--date-format" in run.stderr
    assert tomllib.loads(inspect(log, "--date-format", "%d/%m/%Y"))["log"]["date_format"] == "%d/%m/%Y"


def test_what_is_written_when_a_case_closes_is_no_feature(file):
    content = (EXPORTS / "hindsight.csv").read_text()
    assert tomllib.loads(inspect(file(content)))["features"]["attributes"] == ["priority"]
    text = inspect(file(content.replace("escalated", "passed on")))  # so that it is not the outcome
    assert tomllib.loads(text)["features"]["attributes"] == ["priority"]
    assert "Left out: 'closed_code' is named after a case's end" in text
    assert "likewise 'resolved_by'" in text
