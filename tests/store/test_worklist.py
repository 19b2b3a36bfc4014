"""The background's turns, taken one at a time, and with a clock that the tests move."""

import time

import orjson
import pytest

from app.audit import erasure
from app.audit.retention import purge
from app.bundle.bundle import load_bundle
from app.bundle.folder import write_folder
from app.cases import latest_answers, outcomes
from app.cases.feedback import OutcomeIn, file_outcome
from app.cases.monitoring import uncertainty_rows
from app.cases.stored import traces
from app.cases.stored.intake import take_in
from app.cases.worklist import items, schedule
from app.cases.worklist.pages import WorklistQuery, page
from app.cases.worklist.rescorer import take_turn
from app.demo.simulator import simulate
from app.eventlog.as_json import event_json, iso_time
from app.eventlog.task import Task
from app.prediction.questions import submitted
from app.prediction.queue import answer_all
from app.prediction.replies import reply_to
from app.prediction.schemas import TraceIn
from app.service.call import Call
from app.service.models import Model
from app.service.serialise import to_json
from app.store import journal, tables
from app.store.records import Mention
from app.units import DAY, HOUR, MINUTE
from tests.api.traces import AT_RISK, SMOOTH
from tests.store.entries import rows

START = 1_772_442_000.0


class Desk:
    """What the routes and the background do, without a server."""

    def __init__(self, database, bundle):
        self.database, self.model, self.now = database, Model(bundle), START + 8 * HOUR

    def feed(self, case_id, activities, first=0):
        events = [event | {"case_id": case_id} for event in timed(activities, first)]
        return self.apply(take_in(events, self.model.bundle, self._call()))

    def report(self, case_id, outcome):
        self.apply(file_outcome(OutcomeIn(case_id=case_id, outcome=outcome), self.model.bundle, self._call()))

    def ask(self, case_id, activities, first=0, **options):
        body, call = {"case_id": case_id, "events": timed(activities, first), **options}, self._call()
        call.request, question = to_json(body), submitted(TraceIn(**body), self.model).question
        call.mentions = [Mention(case_id, "demo", None)]
        reply = reply_to(call, question, *answer_all([question]))
        journal.commit(self.database, [call.answered(to_json(reply))])
        return reply

    def catch_up(self, outdated_before=0.0):
        while take_turn(self.database, self.model, outdated_before):
            pass

    def listed(self, **query):
        found = self.read(lambda db: page(db, self.model, WorklistQuery(**query), self.now))
        return orjson.loads(to_json(found.items))

    def erase(self, case_id):
        with self.database.writing() as connection:
            erasure.erase(connection, "demo", case_id, self.now)

    def read(self, query):
        with self.database.reading() as connection:
            return query(connection)

    def outcome(self):
        [case] = rows(self.database, tables.cases)
        return case.undesired, case.finished_at

    def holding(self, case_id):
        return [
            name
            for name, table in tables.metadata.tables.items()
            if case_id in str(rows(self.database, table))
        ]

    def _call(self):
        self.now += 0.001
        return Call("/", time=self.now)

    def apply(self, change):
        with self.database.writing() as connection:
            return change.apply(connection)


def timed(activities, first):
    return [
        {"activity": activity, "timestamp": iso_time(START + hour * HOUR)}
        for hour, activity in enumerate(activities, first)
    ]


@pytest.fixture
def desk(database, demo_bundle, monkeypatch):
    desk = Desk(database, demo_bundle)
    monkeypatch.setattr(time, "time", lambda: desk.now)
    return desk


def retasked(bundle, folder, **sections):
    """The same networks under another task."""
    task = bundle.task.model_dump(exclude_defaults=True)
    task |= {name: (task["log"] if name == "log" else {}) | section for name, section in sections.items()}
    write_folder(folder, Task.model_validate(task), bundle.quality, bundle.files)
    return Model(load_bundle(folder))


def test_silence_raises_the_risk_and_counts_as_no_answer(desk):
    desk.feed("quiet", SMOOTH[:4])
    desk.catch_up()
    [before] = desk.listed()
    desk.now += 5 * MINUTE
    desk.catch_up()
    assert desk.listed()[0]["as_of"] == iso_time(desk.now)
    desk.now += 8 * DAY
    assert desk.read(lambda db: schedule.count_stale(db, "demo", desk.now)) == 1
    desk.catch_up()
    assert desk.listed()[0]["probability"] > before["probability"] + 0.05
    assert rows(desk.database, tables.predictions) == rows(desk.database, tables.tallies) == []


def test_a_deadline_shows_as_it_passes_unless_its_clock_is_paused(desk, tmp_path):
    outcome = {"longer_than": "PT10H", "clock": {"pauses": ["Request documents"]}}
    desk.model = retasked(desk.model.bundle, tmp_path / "demo", outcome=outcome)
    desk.ask("late", AT_RISK)
    desk.ask("soon", SMOOTH)
    desk.ask("paused", AT_RISK[:3])
    desk.catch_up()
    assert len(desk.listed(lost=False)) == 3
    for hours, order in ((10.5, ["soon"]), (11.5, ["late", "soon"])):
        desk.now = START + hours * HOUR
        found = desk.listed()
        assert [item["case_id"] for item in found if item["lost"]] == order
        assert found[-1]["case_id"] == "soon" and (found[-1]["probability"], found[-1]["decision"]) == (
            1,
            "at_risk",
        )
        latest = desk.read(lambda db: latest_answers.by_priority(db, ["demo"], 9, desk.now))
        assert {case.case_id for case in latest[-len(order) :]} == set(order)
    assert [item["case_id"] for item in desk.listed(lost=False)] == ["paused"]


def test_a_case_that_has_met_its_bad_step_but_goes_on_comes_last(desk, tmp_path):
    desk.model = retasked(desk.model.bundle, tmp_path / "demo", log={"finished_when": ["Approved"]})
    desk.ask("lost", [*AT_RISK, "Declined"])
    desk.ask("calm", SMOOTH)
    desk.catch_up()
    assert [(item["case_id"], item["lost"]) for item in desk.listed()] == [("calm", False), ("lost", True)]
    latest = desk.read(lambda db: latest_answers.by_priority(db, ["demo"], 9, desk.now))
    assert [case.case_id for case in latest] == ["calm", "lost"]


def test_a_case_that_nobody_asked_about_leaves_evidence_but_no_answers(desk):
    desk.feed("fed", [*SMOOTH, "Approved"])
    desk.catch_up()
    assert desk.outcome() == (False, START + 5 * HOUR)
    version = desk.model.bundle.version
    [history] = desk.read(lambda db: outcomes.histories(db, "demo", version, 0, 10))
    assert (len(history.evidence), history.undesired) == (5, False)
    [row] = desk.read(lambda db: uncertainty_rows(db, {"demo": DAY}))
    assert [row[key] for key in ("n", "n_labelled", "n_desired", "n_judged", "cases_judged")] == [
        0,
        0,
        5,
        5,
        1,
    ]


def test_a_training_case_leaves_no_evidence(desk):
    first = simulate()[0]
    events = [event_json(event) | {"case_id": first.case_id} for event in first.events]
    desk.apply(take_in(events, desk.model.bundle, Call("/", time=desk.now)))
    desk.catch_up()
    assert desk.outcome()[1] == first.events[-1].timestamp
    assert rows(desk.database, tables.predictions) == []


@pytest.mark.parametrize(("ends_at", "outcome"), [("last_event", (True, 7)), ("finish", (False, 5))])
def test_a_later_event_files_the_outcome_again_unless_it_is_past_the_finish(desk, tmp_path, ends_at, outcome):
    desk.model = retasked(desk.model.bundle, tmp_path / "demo", log={"ends_at": ends_at})
    desk.ask("a", SMOOTH)
    for activity, hour in (("Approved", 5), ("Withdrawn", 7)):
        desk.feed("a", [activity], first=hour)
        desk.catch_up()
    assert desk.outcome() == (outcome[0], START + outcome[1] * HOUR)
    assert [row.undesired for row in rows(desk.database, tables.predictions)] == [outcome[0]]


@pytest.mark.parametrize(
    ("activities", "as_of", "outcome"),
    [
        (SMOOTH, 7, (True, 7)),
        (SMOOTH, 5, (False, 5)),
        (SMOOTH, None, (False, 4)),
        ([*SMOOTH, "Approved"], 7, (False, 5)),
    ],
)
def test_a_finished_case_ends_at_as_of_unless_it_has_its_finishing_step(
    desk, tmp_path, activities, as_of, outcome
):
    desk.model = retasked(desk.model.bundle, tmp_path / "demo", outcome={"longer_than": "PT6H"})
    reply = desk.ask("a", activities, finished=True, as_of=as_of and iso_time(START + as_of * HOUR))
    assert (reply["probability"], reply["reason"]) == (outcome[0], "outcome_observed")
    assert ("as_of_unused" in str(reply["warnings"])) == ("Approved" in activities)
    for _ in range(2):
        desk.catch_up()
        assert desk.outcome() == (outcome[0], START + outcome[1] * HOUR)
        desk.ask("a", activities)


@pytest.mark.parametrize("taken_over", [False, True])
def test_a_delayed_retry_does_not_replace_the_trace_that_closed_the_case(desk, taken_over):
    desk.ask("a", [*AT_RISK, "Declined"])
    if taken_over:
        desk.catch_up()
    desk.ask("a", AT_RISK[:2])
    desk.catch_up()
    case = desk.read(lambda db: traces.read(db, desk.model.bundle, ["a"]))["a"]
    assert (len(case.submitted.events), desk.outcome()[0]) == (7, True)


def test_a_reported_outcome_holds_against_the_events(desk):
    desk.feed("a", [*SMOOTH, "Approved"])
    desk.report("a", "undesired")
    desk.feed("a", ["Send reminder"])
    desk.catch_up()
    assert desk.outcome() == (True, START + 5 * HOUR)
    assert {row.undesired for row in rows(desk.database, tables.predictions)} == {True}


def test_an_id_that_is_used_again_holds_nothing_of_its_earlier_case(desk):
    desk.feed("a", [*SMOOTH, "Approved"])
    desk.catch_up()
    desk.ask("a", SMOOTH[:2], first=6)
    desk.ask("a", SMOOTH)
    assert desk.feed("a", ["Approved"], first=5) == {"accepted": 0, "duplicates": 1, "closed": 0}
    desk.catch_up()
    assert [item["events_used"] for item in desk.listed()] == [2]


def test_a_case_that_the_model_refuses_is_listed_with_the_cause(desk, tmp_path):
    desk.ask("odd", SMOOTH, attributes={"impact": "Unheard of"})
    outcome = {"longer_than": {"High": "PT10H"}, "by": "impact"}
    desk.model = retasked(desk.model.bundle, tmp_path / "demo", outcome=outcome)
    desk.feed("usual", SMOOTH)
    desk.catch_up()
    usual, odd = desk.listed()
    assert (
        usual["probability"] and odd["probability"] is None and "Unheard of" in odd["warnings"][0]["message"]
    )


def test_a_new_version_scores_every_case_again(desk, tmp_path):
    desk.feed("a", SMOOTH)
    desk.catch_up()
    desk.model = retasked(desk.model.bundle, tmp_path / "demo", log={"ends_at": "finish"})
    assert desk.read(lambda db: schedule.has_other_version(db, "demo", desk.model.bundle.version))
    desk.now += 1
    desk.catch_up(outdated_before=desk.now)
    assert desk.listed()[0]["model_version"] == desk.model.bundle.version


def test_the_lease_of_a_crashed_worker_runs_out(desk):
    desk.feed("a", SMOOTH)
    with desk.database.writing() as connection:
        assert schedule.lease(connection, "demo", desk.now, desk.now).case_ids == ["a"]
    desk.catch_up()
    assert desk.listed() == []
    desk.now += schedule.LEASE_SECONDS + 1
    desk.catch_up()
    assert len(desk.listed()) == 1


@pytest.mark.parametrize("activities", [SMOOTH, [*SMOOTH, "Approved"]])
def test_a_case_that_is_erased_while_it_is_scored_stays_erased(desk, monkeypatch, activities):
    def score_and_erase(*arguments, score=items.score):
        desk.erase("Meier")
        return score(*arguments)

    desk.feed("Meier", activities)
    monkeypatch.setattr(items, "score", score_and_erase)
    desk.catch_up()
    assert desk.holding("Meier") == []


def test_a_trace_that_is_erased_before_it_is_taken_over_is_not_stored(desk):
    desk.ask("Meier", SMOOTH)
    desk.erase("Meier")
    with desk.database.writing() as connection:
        traces.take_over(connection, desk.model.bundle, ["Meier"])
    assert desk.holding("Meier") == []


def test_a_purge_takes_the_cases_that_no_request_has_touched(desk):
    desk.feed("Meier", SMOOTH)
    desk.feed("Meier-closed", [*SMOOTH, "Approved"])
    desk.catch_up()
    desk.ask("Meier-asked", SMOOTH)
    desk.now += 31 * DAY
    desk.catch_up()
    desk.feed("recent", SMOOTH)
    desk.catch_up()
    purge(desk.database, 30, desk.now)
    assert desk.holding("Meier") == []
    assert [item["case_id"] for item in desk.listed()] == ["recent"]
