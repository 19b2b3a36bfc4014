import asyncio
import json
from contextlib import closing
from hashlib import sha256

from sqlalchemy import event, insert

from app.audit import erasure
from app.audit.erase_case import redact_requests
from app.service.storage import Storage
from app.store import journal, tables
from app.store.database import Database
from app.store.migrate import migrate
from app.store.records import AuditRow, Entry, Mention
from tests.store.entries import first_schema, rows

ANN, BOB = {"case_id": "Ann", "events": ["Register"]}, {"case_id": "Bob", "events": ["Register"]}
PROBLEM = {"type": "about:blank", "code": "invalid_request", "detail": "Ann: unknown key", "errors": ["Ann"]}


def record(name, status, request, response):
    texts = (json.dumps(body, separators=(",", ":")) for body in (request, response))
    return AuditRow(name, 1.0, "sam", "/predict/batch", status, None, None, None, *texts)


def bodies(database):
    return {
        row.request_id: (json.loads(row.request or "null"), json.loads(row.response or "null"))
        for row in rows(database, tables.audit)
    }


def test_a_case_leaves_its_batches_in_many_transactions_and_late_ones_at_the_end(database, monkeypatch):
    def batch(name):
        row = record(name, 200, {"traces": [ANN, BOB]}, {"results": ["Ann", "Bob"]})
        return Entry(row, [Mention("Ann", "m", 0), Mention("Bob", "m", 1)])

    journal.commit(database, [batch(str(number)) for number in range(5)])
    monkeypatch.setattr(erasure, "TURN_SECONDS", 0)
    commits = []
    event.listen(database.engine, "commit", commits.append)
    done = asyncio.run(redact_requests(Storage(database, "queries", threads=1), "m", "Ann", now=2.0))
    assert len(commits) == 5
    journal.commit(database, [batch("late")])
    with database.writing() as connection:
        assert erasure.erase(connection, "m", "Ann", 2.0, done).requests == 6
    assert list(bodies(database).values()) == [({"traces": [None, BOB]}, {"results": [None, "Bob"]})] * 6


def test_records_of_the_first_schema_get_the_same_erasure(database_url):
    broken = '{"case_id": "Ann", "Amount": NaN}'
    stored = [
        (record("broken", 422, broken, PROBLEM), [("", None)]),
        (record("misspelt", 422, {"caseId": "Ann"}, PROBLEM), [("", None)]),
        (record("named", 422, BOB, {"detail": "Bob's"}), [("Bob", None)]),
        (record("refused", 422, {"traces": [ANN, BOB], "Ann": 1}, PROBLEM), [("", None)]),
        (record("busy", 503, {"traces": [ANN, BOB]}, PROBLEM), [("Ann", 0), ("Bob", 1)]),
        (
            record("partly", 200, {"traces": [{"Ann": 1}, BOB, {}]}, {"results": [PROBLEM, "b", {"p": 1}]}),
            [("", 0), ("Bob", 1)],
        ),
        (record("replayed", 200, {"events": ["Register"]}, {"p": 1}), [("", None)]),
    ]
    with closing(Database(database_url)) as database:
        with first_schema(database) as connection:
            for row, named in stored:
                connection.execute(insert(tables.audit), row._asdict())
                shared = {"request_id": row.request_id, "model": "m", "time": 1.0}
                mentions = [shared | {"case_id": case_id, "position": at} for case_id, at in named]
                connection.execute(insert(tables.mentions), mentions)
        before = bodies(database)
        migrate(database)
        assert bodies(database)["refused"][0]["traces"] == [ANN, BOB]
        with database.writing() as connection:
            assert erasure.erase(connection, "m", "Ann", now=2.0).requests == 2
        after = bodies(database)
        assert "Ann" not in str(after)
        assert [row.case_id for row in rows(database, tables.mentions)] == ["Bob"] * 4
    assert after["broken"][0] == {"bytes": len(broken), "sha256": sha256(broken.encode()).hexdigest()}
    assert (after["named"], after["replayed"]) == (before["named"], before["replayed"])
    assert after["refused"][0]["traces"] == after["busy"][0]["traces"] == [None, BOB]
    assert after["partly"][0]["traces"][1:] == [BOB, {}]
    assert after["partly"][1]["results"][1:] == ["b", {"p": 1}]
