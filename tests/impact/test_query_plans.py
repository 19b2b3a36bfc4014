"""Work on a few cases must not read all of a model's rows. SQLite has no statistics to tell it so."""

import pytest
from sqlalchemy import event

from app.bundle.bundle import load_bundle
from app.cases.recalibration import recalibrate
from app.service.models import Model
from tests.api.traces import AT_RISK, SMOOTH


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_cases_rows_are_found_by_its_id(desk, trial_models):
    desk.model, scans = Model(load_bundle(trial_models / "demo")), set()

    @event.listens_for(desk.database.engine, "before_cursor_execute")
    def explain(connection, cursor, statement, parameters, context, many):
        if not many and "case_id" in statement.partition("WHERE")[2]:
            plan = cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchall()
            scans.update((step, statement) for *_, step in plan if step.endswith("(model=?)"))

    for case_id in "abcde":
        desk.ask(case_id, AT_RISK)
        desk.feed(f"fed-{case_id}", [*SMOOTH, "Approved"])
        desk.report(case_id, "desired")
    desk.catch_up()
    recalibrate(desk.database, desk.model.bundle)
    desk.erase("a")
    assert not scans
