"""The `history` of a request, in the shapes that the engines' REST APIs give it."""

import json

import pytest

from tests.api.traces import answer, figures, problem

# Type, name, start, end, cancelled; in order of start, as the engines list them.
ELEMENTS = [
    ("startEvent", "Received", "09:00", "09:00", False),
    ("userTask", "Register", "09:00", "09:10", False),
    ("parallelGateway", None, "09:10", "09:10", False),
    ("subProcess", "Checks", "09:10", "11:00", False),
    ("userTask", "Check credit", "09:10", "11:00", False),
    ("userTask", "Call customer", "09:10", "11:00", True),
    ("multiInstanceBody", "Check documents", "09:20", "10:00", False),
    ("businessRuleTask", "Check documents", "09:20", "10:00", False),
    ("serviceTask", "Ask prediction", "11:00", None, False),
]
EVENTS = [
    {"activity": name, "start": f"2026-03-02T{start}:00+00:00", "timestamp": f"2026-03-02T{end}:00+00:00"}
    for name, start, end in [
        ("Register", "09:00", "09:10"),
        ("Check documents", "09:20", "10:00"),
        ("Check credit", "09:10", "11:00"),
    ]
]


def moment(clock):
    return clock and f"2026-03-02T{clock}:00.000+0000"


def camunda7(**changes):
    return [
        {
            "activityId": f"element{number}",
            "activityType": kind,
            "activityName": name,
            "startTime": moment(start),
            "endTime": moment(end),
            "canceled": cancelled,
            "processInstanceId": "71",
        }
        | changes
        for number, (kind, name, start, end, cancelled) in enumerate(ELEMENTS)
    ]


def flowable(**changes):
    flow = camunda7(activityType="sequenceFlow", activityName="yes")[0]
    rows = [row for row in (flow, *camunda7()) if not row.pop("canceled")]
    return {"data": rows, "total": len(rows), "start": 0, "size": len(rows)} | changes


def camunda8(element="element", **page):
    items = [
        {
            f"{element}Id": f"element{number}",
            f"{element}Name": name,
            "type": "".join(f"_{c}" if c.isupper() else c for c in kind).upper(),
            "startDate": moment(start),
            "endDate": moment(end),
            "state": "TERMINATED" if cancelled else "COMPLETED" if end else "ACTIVE",
            "processInstanceKey": 2251799813685249,
        }
        for number, (kind, name, start, end, cancelled) in enumerate(ELEMENTS)
    ]
    return {"items": items, "page": {"totalItems": len(items), "hasMoreTotalItems": False} | page}


def operate(total):
    return {"items": camunda8("flowNode")["items"], "total": total}


def events_of(server, history):
    return answer(server.client.post("/trace", json={"history": history}))["events"]


@pytest.mark.parametrize("history", [camunda7(), camunda8(), operate(len(ELEMENTS)), flowable()])
def test_only_completed_tasks_become_events(server, history):
    assert events_of(server, history) == EVENTS
    replies = (
        server.client.post("/predict", json=body) for body in ({"history": history}, {"events": EVENTS})
    )
    assert figures(answer(next(replies))) == figures(answer(next(replies)))


def test_a_task_without_a_name_goes_by_its_id_and_the_assignee_is_the_resource(server):
    first, *_ = events_of(server, camunda7(activityName=None, assignee="ann"))
    assert (first["activity"], first["resource"]) == ("element1", "ann")


@pytest.mark.parametrize(
    ("history", "cause"),
    [
        (flowable(total=30), "9 of 30 rows; ask the engine for all of them with a larger `size`"),
        (camunda8(totalItems=101), "`page.limit`"),
        (camunda8(hasMoreTotalItems=True), "truncated"),
        (operate(11), "truncated"),
        ({"items": camunda8()["items"]}, "history.page.totalItems"),
        (camunda7() + camunda7(processInstanceId="72"), "several process instances"),
        (camunda7(endTime="yesterday"), "history[0].endTime"),
        (camunda7(endTime=None), "at least one completed event"),
        ({"type": "AuthorizationException", "message": "denied"}, "Camunda 7's list"),
    ],
)
def test_a_history_that_cannot_be_trusted_is_refused(server, history, cause):
    assert cause in problem(server.client.post("/predict", json={"history": history}), 422)["detail"]


@pytest.mark.parametrize(
    ("engine", "cancelled"), [("camunda7", []), ("camunda8", []), ("flowable", ["Call customer"])]
)
def test_whole_responses(server, data, engine, cancelled):
    events = events_of(server, json.loads((data / "engines" / f"{engine}.json").read_text()))
    done = ["Register application", "Check documents", *cancelled, "Send reminder"]
    assert [event["activity"] for event in events] == done
    assert events[0]["timestamp"] == "2026-03-27T08:10:00+00:00"


def test_flowables_default_page(server, data):
    history = json.loads((data / "engines" / "flowable_truncated.json").read_text())
    assert (
        "10 of 16 rows" in problem(server.client.post("/predict", json={"history": history}), 422)["detail"]
    )


def test_a_task_goes_by_its_id_where_the_model_knows_only_that(server):
    row = operate(1)["items"][1] | {"flowNodeId": "Register", "flowNodeName": "Take the application"}
    assert events_of(server, {"items": [row], "total": 1}) == EVENTS[:1]
