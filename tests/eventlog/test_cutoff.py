from datetime import UTC, datetime

import pytest

from app.errors import InvalidLog
from app.eventlog.reading import read_log
from app.eventlog.task import LogSource, Task
from app.labels.labelling import label_log

UNTIL = datetime(2026, 1, 10, tzinfo=UTC)


def read(tmp_path, text, columns=(), **source):
    (path := tmp_path / "log.csv").write_text(text)
    return read_log(LogSource(path=path, **source), columns, until=UNTIL)


def test_nothing_that_was_written_later_is_read(tmp_path):
    header = "case,activity,start,timestamp,amount,case:grade\n"
    earlier = "1,a,,2026-01-01,5,\n1,b,,2026-01-04,,\n2,a,,2026-01-09,7,good\n"
    later = "1,slow,2026-01-02,2026-01-12,99,\n1,c,,2026-01-10,unknown,bad\n3,a,,2026-01-11,n.v.t.,bad\n"
    cut, then = (
        read(tmp_path, header + rows, ["amount", "grade"], finished_when=["c"])
        for rows in (later + earlier, earlier)
    )
    traces = list(cut.traces())
    assert (traces, cut.notes) == (list(then.traces()), then.notes)
    assert [(trace.activities, trace.attributes) for trace in traces] == [
        (("a", "b"), {}),
        (("a",), {"grade": "good"}),
    ]
    assert [event.attributes for event in traces[0].events] == [{"amount": 5.0}, {}]


def test_a_case_that_went_on_does_not_pass_for_finished(tmp_path):
    days = {"quick": (1, 2), "overdue": (1, 20), "young": (9, 20), "last": (9, 9)}
    rows = "".join(f"{case},a,2026-01-{day:02}\n" for case, both in days.items() for day in both)
    log = read(tmp_path, f"case,activity,timestamp\n{rows}")
    labelled = label_log(Task(name="t", log={"path": "log.csv"}, outcome={"longer_than": "P3D"}), log)
    found = {case.trace.case_id: (case.undesired, case.trace.finished) for case in labelled.cases}
    assert found == {"quick": (False, True), "overdue": (True, False), "last": (False, True)}
    assert labelled.dropped == {"still open": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("case,activity\n1,a\n", "no timestamps"), ("case,activity,timestamp\n1,a,2026-02-01\n", "2026-02-01")],
)
def test_a_log_that_cannot_be_cut_is_refused(tmp_path, text, cause):
    with pytest.raises(InvalidLog, match=cause):
        read(tmp_path, text)
