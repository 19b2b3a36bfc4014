"""What `cases export` writes is read back as `train` reads it."""

import csv
import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from app.audit import archive
from app.bundle.bundle import load_bundle
from app.cases.stored.intake import take_in
from app.cli.main import cli
from app.demo.simulator import simulate
from app.errors import CounterflowError
from app.eventlog.as_json import event_json, iso_time
from app.eventlog.formats.formulas import escaped, unescaped
from app.eventlog.reading import read_log
from app.export.job import export
from app.labels.labelling import label_log
from app.service.call import Call
from app.service.models import Model
from tests.api.traces import AT_RISK
from tests.eventlog.samples import due_at
from tests.impact.conftest import ids
from tests.store.test_worklist import retasked

AWKWARD = {
    "case": ["Office", "Number"],
    "activity": ["Step", "Status"],
    "timestamp": ["Day", "Time"],
    "start": [],
    "resource": None,
    "lifecycle": "Transition",
    "order": "Line",
    "timezone": "Europe/Berlin",
    "date_format": "%d.%m.%Y",
    "decimal": ",",
    "encoding": "cp1252",
}


def feed(desk, cases):
    events = [
        {"case_id": case.case_id, **event_json(event), "attributes": {} if index else case.attributes}
        for case in cases
        for index, event in enumerate(case.events)
    ]
    desk.now = max(desk.now, *(case.events[-1].timestamp for case in cases))
    desk.apply(take_in(events, desk.model.bundle, Call("/events", time=desk.now)))


def exported(desk, out, **options):
    desk.catch_up()
    with desk.database.writing() as connection:
        archive.keep(connection, desk.model.bundle, desk.now)
    return export(desk.database, "demo", out, **options)


def read_back(desk, out):
    task = desk.model.bundle.task.with_paths(out, None)
    log = read_log(task.log, task.columns, known=task.outcome.activities)
    return {trace.case_id: trace for trace in log.traces()}, log


def labels(desk, out):
    task = desk.model.bundle.task
    return {
        key: task.outcome.settled(task.log.close(each)._replace(may_resume=False))
        for key, each in read_back(desk, out)[0].items()
    }


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("log", [{}, AWKWARD, {"date_format": "%Y%m%d %H:%M", "case": [], "timestamp": []}])
def test_the_models_own_task_reads_the_same_cases_back(desk, demo_bundle, tmp_path, log, suffix):
    desk.model = retasked(demo_bundle, tmp_path / "model", log=log)
    cases = [
        case._replace(case_id=f"Köln\\|Süd|{case.case_id}", attributes={**case.attributes, "Income": -1.125})
        for case in simulate(40, seed=5)
    ]
    feed(desk, cases)
    out = tmp_path / f"log{suffix}"
    assert exported(desk, out)[:3] == (40, sum(len(c.events) for c in cases), 0)
    traces, whole = read_back(desk, out)
    for case in cases:
        assert [event[:4] for event in traces[case.case_id].events] == [event[:4] for event in case.events]
        assert traces[case.case_id].prefix(1).latest_attributes == case.attributes
    assert label_log(desk.model.bundle.task, whole).account(0)["read"] == 40


def test_formulas_stay_text_in_a_csv_and_are_read_back_as_they_were(desk, tmp_path):
    texts = ["=1+1", "'=1+1", "@SUM(A1)", "a;-b", "+49 30"]
    feed(
        desk,
        [
            case._replace(case_id=text, attributes={"Channel": text})
            for case, text in zip(simulate(5, 5), texts, strict=True)
        ],
    )
    desk.feed("-7", ["Register", "=cmd|' /C calc'!A0"])
    exported(desk, out := tmp_path / "log.csv")
    cells = [cell for row in csv.reader(out.read_text().splitlines()) for cell in row if cell != "-7"]
    assert not [cell for cell in cells if re.search(r"(^|;)\s*[=+\-@]", cell)]
    traces, _ = read_back(desk, out)
    assert [traces[text].latest_attributes["Channel"] for text in texts] == texts
    assert traces["-7"].activities[-1] == "=cmd|' /C calc'!A0"


@given(st.lists(st.text("'=-;\n\" a", max_size=8), min_size=1))
def test_escaping_can_be_undone(texts):
    assert pl.DataFrame({"text": texts}).select(unescaped(escaped(pl.col("text"))))["text"].to_list() == texts


def test_it_holds_the_arm_and_the_advice_and_no_erased_case(desk, trial_models, tmp_path):
    desk.model = Model(load_bundle(trial_models / "demo"))
    [control], [advised, erased] = ids(desk.model.bundle.task, True, 1), ids(desk.model.bundle.task, False, 2)
    for case_id in (control, advised, erased):
        desk.feed(case_id, AT_RISK)
    desk.catch_up()
    step = desk.listed(q=advised)[0]["recommendation"]["activity"]
    desk.feed(advised, [step, "Approved"], first=6)
    desk.erase(erased)
    exported(desk, out := tmp_path / "log.parquet")
    log = pl.read_parquet(out)
    assert dict(log.select("Case ID", "counterflow:arm").rows()) == {control: "control", advised: "advised"}
    given = log.drop_nulls("counterflow:advice").select(
        "Activity", "counterflow:advice", "counterflow:followed"
    )
    assert given.rows() == [(AT_RISK[-1], step, "true")]


@pytest.mark.parametrize("outcome", [{"activity": ["Declined"]}, {"attribute": "Paid", "equals": False}])
def test_an_outcome_that_was_only_reported_is_read_back(desk, demo_bundle, tmp_path, outcome):
    desk.model = retasked(demo_bundle, tmp_path / "model", outcome=outcome)
    for case_id in ("undesired", "desired", "open"):
        desk.ask(case_id, AT_RISK)
    for case_id in ("undesired", "desired"):
        desk.report(case_id, case_id)
    out = tmp_path / "log.csv"
    assert exported(desk, out).inferred == 2
    assert labels(desk, out) == {"undesired": True, "desired": False, "open": None}


def test_cases_that_training_would_misread_are_left_out_and_counted(desk, demo_bundle, tmp_path):
    desk.model = retasked(demo_bundle, tmp_path / "model", log={"finished_when": []})
    desk.ask("open", AT_RISK)
    desk.ask("ended", AT_RISK, finished=True)
    desk.ask("untimed", [], events=AT_RISK, finished=True)
    desk.ask("contradicted", [*AT_RISK, "Declined"])
    desk.report("contradicted", "desired")
    out = tmp_path / "log.csv"
    assert list(exported(desk, out).left_out.values()) == [1, 1, 1]
    assert labels(desk, out) == {"ended": False}


def test_the_command_says_what_it_wrote_or_why_it_cannot(desk, database_url, tmp_path):
    def run(*arguments):
        command = ["cases", "export", "--out", str(tmp_path / "log.csv"), *arguments]
        return CliRunner().invoke(cli, command, env={"COUNTERFLOW_DATABASE_URL": database_url})

    with pytest.raises(CounterflowError, match="no cases of demo"):
        exported(desk, tmp_path / "log.csv")
    feed(desk, [simulate(1, 5)[0]._replace(attributes={"Team": "blue"})])
    assert run("--attribute", "Team").output.startswith("Wrote 1 cases")
    assert pl.read_csv(tmp_path / "log.csv")["Team"][0] == "blue"
    assert "served on this database: demo" in str(run("--model", "other").exception)
    assert ".csv or .parquet" in str(run("--out", str(tmp_path / "log.xlsx")).exception)


@pytest.mark.parametrize("due", ["2026-03-05", "2026-03-05T10:30:00", "2026-03-05T10:30:00.250+05:00"])
def test_a_due_time_keeps_its_meaning(desk, demo_bundle, tmp_path, due):
    log = {"date_format": "%Y%m%d %H:%M", "timezone": "Europe/Berlin"}
    desk.model = retasked(demo_bundle, tmp_path / "model", log=log, outcome={"due": "Due"})
    case = simulate(1, 5)[0]._replace(attributes={"Due": due})
    feed(desk, [case])
    exported(desk, out := tmp_path / "log.csv")
    outcome = desk.model.bundle.task.outcome
    assert due_at(outcome, read_back(desk, out)[0][case.case_id]) == due_at(outcome, case) is not None


def test_a_case_that_was_closed_after_its_deadline_ends_when_it_was_closed(desk, tmp_path):
    desk.model = retasked(desk.model.bundle, tmp_path / "model", outcome={"longer_than": "PT6H"})
    desk.ask("late", AT_RISK, finished=True, as_of=iso_time(closed_at := desk.now))
    exported(desk, out := tmp_path / "log.csv")
    assert labels(desk, out) == {"late": True}
    assert read_back(desk, out)[0]["late"].events[-1].timestamp == closed_at
