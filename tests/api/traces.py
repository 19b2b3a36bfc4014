"""Cases of the demo's process, as requests spell them."""

AT_RISK = ["Register", "Check documents", "Request documents", "Check credit", "Send offer", "Draft contract"]
SMOOTH = ["Register", "Check documents", "Check credit", "Send offer", "Draft contract"]
ATTRIBUTES = {"Amount": 12000, "Income": 52000, "Channel": "web"}


def trace(activities=AT_RISK, **options):
    events = [
        {"activity": activity, "timestamp": f"2026-03-02T{9 + hour:02}:00:00Z", "resource": "Clerk 1"}
        for hour, activity in enumerate(activities)
    ]
    return {"events": events, "attributes": ATTRIBUTES} | options


def events_of(case_id, activities=AT_RISK, **keys):
    """The same events, as /events takes them."""
    return [event | {"case_id": case_id} | keys for event in trace(activities)["events"]]


def answer(response):
    """The body of a response that must have succeeded."""
    assert response.status_code == 200, response.text
    return response.json()


def figures(reply):
    """What two answers to the same question must share."""
    return {key: value for key, value in reply.items() if key not in ("request_id", "case_id")}


def problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert document["status"] == status
    assert document["code"] and document["title"] and document["detail"]
    return document
