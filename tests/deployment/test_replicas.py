import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from random import Random

import httpx
import pytest

from tests.api.traces import AT_RISK, ATTRIBUTES, SMOOTH, answer, events_of, figures, trace
from tests.deployment.neighbours import Nginx
from tests.deployment.traffic import Traffic, unrecorded
from tests.servers import Server, eventually

ASKED = trace(SMOOTH, attributes=ATTRIBUTES | {"Purpose": "car"})


@pytest.fixture(scope="module")
def replicas(demo_models, postgres):
    """Both start at once, on an empty database."""
    url = postgres.new_database()
    with (
        closing(Server(demo_models, database_url=url)) as one,
        closing(Server(demo_models, database_url=url)) as two,
    ):
        yield [replica.wait() for replica in (one.start(), two.start())]


def ask(replica):
    """The calibration that answered, and the answer."""
    reply = answer(replica.client.post("/predict", json=ASKED))
    return answer(replica.client.get(f"/audit/{reply['request_id']}"))["calibration"], figures(reply)


def once_calibrated(replica, name):
    return eventually(lambda: (asked := ask(replica))[0] == name and asked[1])


def test_duplicates_sent_to_both_count_once(replicas):
    request = {"url": "/predict", "json": trace(case_id="twice"), "headers": {"Idempotency-Key": "twice"}}
    with ThreadPoolExecutor(8) as threads:
        responses = list(threads.map(lambda replica: replica.client.post(**request), replicas * 4))
    assert [answer(response) for response in responses] == [responses[0].json()] * 8
    assert sum("idempotent-replayed" not in response.headers for response in responses) == 1


def test_feedback_adapts_both_alike_counts_once_and_outlives_a_restart(replicas):
    one, two = replicas
    assert (before := ask(one)) == ask(two)
    assert before[1]["decision"] == "on_track"
    cases = [f"drifted-{number}" for number in range(60)]
    one.client.post("/predict/batch", json={"traces": [ASKED | {"case_id": case} for case in cases]})

    for number, case in enumerate(cases * 2):
        report = {"case_id": case, "outcome": "undesired", "finished_at": "2026-12-02"}
        answer(replicas[number % 2].client.post("/outcomes", json=report))

    adapted = once_calibrated(one, "feedback-60")
    assert "undesired" in adapted["prediction_set"]
    assert adapted["remaining_seconds_high"] > before[1]["remaining_seconds_high"]
    assert once_calibrated(two, "feedback-60") == adapted
    explained = answer(two.client.post("/explain", json=ASKED | {"budget_ms": 30_000}))
    assert explained["prediction_set"] == adapted["prediction_set"]
    two.stop()
    assert ask(two.start().wait()) == ("feedback-60", adapted)


def test_no_acknowledged_event_is_lost_when_one_is_killed_with_events_in_flight(replicas):
    """Both get some events, and some the same, in batches that name the same cases in different orders."""
    one, two = replicas
    events = [event for case in range(40) for event in events_of(f"fed-{case}")]
    events += [events_of(f"fed-{case}", [*AT_RISK, "Approved"])[-1] for case in range(10)]
    acknowledged = []

    def send(replica, seed):
        shuffled = Random(seed).sample(events, len(events) // (1 if replica is one else 3))
        for at in range(0, len(shuffled), 10):
            with suppress(httpx.TransportError):
                answer(replica.client.post("/events", json={"events": shuffled[at : at + 10]}))
                acknowledged.extend((replica, event) for event in shuffled[at : at + 10])

    with ThreadPoolExecutor(4) as threads:
        senders = [threads.submit(send, replica, seed) for seed, replica in enumerate(replicas * 2)]
        eventually(lambda: sum(replica is one for replica, _ in acknowledged) >= 50, pause=0.001)
        one.stop(signal.SIGKILL)
        for sender in senders:
            sender.result()
    kept = {
        f"fed-{case}": two.client.get(f"/cases/fed-{case}").json().get("events", []) for case in range(40)
    }
    for _, event in acknowledged:
        assert [each["activity"] for each in kept[event["case_id"]]].count(event["activity"]) == 1
    counts = answer(two.client.post("/events", json={"events": events}))
    assert counts["duplicates"] == sum(map(len, kept.values()))

    def events_scored():
        return [item["events_used"] for item in answer(two.client.get("/cases?q=fed-"))["items"]]

    eventually(lambda: events_scored() == [len(AT_RISK)] * 30)
    assert '"level":"error"' not in one.log + two.log
    one.start().wait()


def test_behind_nginx_losing_one_costs_no_request(replicas):
    with Nginx([replica.port for replica in replicas]) as nginx, Traffic(nginx.url) as traffic:
        traffic.wait_for(200, count=100)
        assert all(any(reply["request_id"] in each.log for reply in traffic.answers) for each in replicas)
        replicas[0].stop(signal.SIGKILL)
        traffic.wait_for(200, count=100)
    assert traffic.statuses == {200}
    assert all(figures(reply) == figures(traffic.answers[0]) for reply in traffic.answers)
    assert unrecorded(traffic.answers, replicas[1].settings["database_url"]) == []
