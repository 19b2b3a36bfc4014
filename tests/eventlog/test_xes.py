import gzip
from functools import partial

import pytest

from app.eventlog.trace import Event, Trace
from tests.eventlog.samples import at, event, named, times, xes

WHOLE = xes(named("x") + event("A") + event("B"), named("y") + event("A"))


@pytest.fixture
def read(read):
    return partial(read, name="log.xes")


@pytest.fixture
def refusal(refusal):
    return partial(refusal, name="log.xes")


def test_a_trace_with_its_attributes(read):
    own = (
        '<string key="org:resource" value="Ann"/><int key="Cost" value="5"><int key="Cost" value="9"/></int>'
    )
    shared = '<float key="Amount" value="1.250"/><boolean key="Urgent" value="true"/>'
    content = xes(named("007") + shared + event("R&amp;D", "2026-03-01T10:00:00.000+01:00", own))
    step = Event("R&D", at("09:00"), None, "Ann", {"Cost": 5})
    expected = Trace((step,), "007", {"Amount": 1.25, "Urgent": "true"})
    assert read(content, "Amount", "Urgent", "Cost") == [expected]


def test_the_content_tells_the_format_and_the_encoding(read):
    content = WHOLE.replace('"A"', '"Ä"')
    latin = content.replace("?>", ' encoding="ISO-8859-1"?>').encode("latin-1")
    assert read(latin) == read(gzip.compress(content.encode("utf-8-sig")), name="export.xml") == read(content)


def test_a_time_without_an_offset_is_in_the_tasks_zone(read):
    assert times(read(xes(event("A", "2026-03-01T10:00:00")), timezone="Europe/Berlin")) == [at("09:00")]


def test_traces_stay_apart_whatever_their_names(log_of):
    log = log_of(xes(named("x") + event("A"), named("x") + event("B"), event("C"), named("z")), name="a.xes")
    assert [trace.activities for trace in log.traces()] == [("A",), ("B",), ("C",)]
    assert log.notes[0] == "Traces without events were left out: 1."


def test_a_late_attribute_is_not_lost(read):
    late = event("A", more='<int key="Cost" value="5"/>')
    assert read(xes(*[event("A")] * 600, late), "Cost")[-1].events[0].attributes == {"Cost": 5}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (xes(named("x") + event("A") + event("B", "not-a-date")), "event 2 of case 'x': 'not-a-date'"),
        (xes(named("x") + event("A") + event("")), "event 2 of case 'x': the activity"),
        (WHOLE[: WHOLE.rindex("<trace>")], "not whole"),
        (WHOLE.removesuffix("</log>"), "not whole"),
        (WHOLE + WHOLE, "not whole"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "it starts with <html>"),
        ("<!doctype html><title>Sign in</title>", "XES"),
        ("404: Not Found", "XES"),
        (WHOLE.replace("</log>", event("C") + "</log>"), "events outside any <trace>"),
        (xes(event("A"), before="<!DOCTYPE log>"), "DOCTYPE"),
        (xes(event("&a;"), before='<!DOCTYPE log [<!ENTITY a "A">]>'), "DOCTYPE"),
        (xes(event("A"), before="<!DOCTYPE log>").encode("utf-16"), "DOCTYPE"),
    ],
    ids=range(12),
)
def test_there_is_never_a_partial_log(refusal, content, cause):
    assert cause in refusal(content)


def test_a_misspelt_attribute_gets_a_hint(refusal):
    content = xes('<int key="Amount" value="5"/>' + event("A"))
    assert "did you mean 'Amount'?" in refusal(content, "Amuont")
