"""Small logs, spelled briefly."""

import csv
import io
from datetime import UTC, datetime
from pathlib import Path

EXPORTS = Path(__file__).with_name("exports")
HEADER = ("Case ID", "Activity", "Timestamp", "Resource", "Amount")
ROWS = [
    ("007", "Prüfung, zweite", "2026-03-13 09:10:00", "Zoë", "1200.5"),
    ("007", 'Cut 5" pipe; file it', "2026-03-14 17:00:05", "", ""),
    ("NA", "Pay", "2026-04-02 00:00:00", "112", "-3"),
]


def at(text):
    """Epoch seconds. A bare clock is on 1 March 2026, and a time without an offset is in UTC."""
    moment = datetime.fromisoformat(text if "-" in text else f"2026-03-01 {text}")
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def csv_text(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def dated(*stamps):
    """One case for each timestamp."""
    return csv_text([("case", "activity", "timestamp"), *((n, "A", s) for n, s in enumerate(stamps))])


def times(traces):
    return [event.timestamp for trace in traces for event in trace.events]


def xes(*traces, before=""):
    body = "".join(f"<trace>{trace}</trace>" for trace in traces)
    return f'<?xml version="1.0"?>{before}<log xmlns="http://www.xes-standard.org/">{body}</log>'


def named(name):
    return f'<string key="concept:name" value="{name}"/>'


def event(activity, time="2026-03-01T09:00:00Z", more=""):
    return f'<event>{named(activity)}<date key="time:timestamp" value="{time}"/>{more}</event>'


def due_at(outcome, trace):
    return outcome.judgements([trace])[0].due
