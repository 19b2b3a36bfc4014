from types import SimpleNamespace

from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.training.mornings import replay_mornings
from app.units import DAY, HOUR

TASK = Task(name="t", log={"path": "log.csv"}, outcome={"longer_than": "P2D"})


class ByName:
    """Its risk is the last digit of the case's id."""

    def __init__(self):
        self.asked = []

    def predict(self, traces):
        self.asked += traces
        return [SimpleNamespace(probability=int(trace.case_id[-1]) / 10) for trace in traces]


def case(name, start, end):
    events = Event("open", start * HOUR), Event("close", end * HOUR)
    return Case(Trace(events, name, finished=True), end - start > 48, end * HOUR)


def test_a_morning_ranks_only_savable_cases_on_what_was_known_then():
    cases = [
        case("lost9", 0, 200),  # Overdue from the third morning, at hour 57.
        case("old1", 34, 60),
        case("slow8", 40, 150),
        case("quick2", 50, 58),
        case("done9", 51, 52),
        case("tonight9", 70, 200),
    ]
    mornings = replay_mornings(TASK, {"model": (model := ByName())}, cases, top=1)
    found = {"model": 1, "oldest_first": 0, "time_left": 0, "random": 0.33, "perfect": 1}
    assert mornings["days"] == [{"day": "1970-01-03", "open": 3, "undesired": found}]
    assert {(trace.activities, trace.as_of, trace.finished) for trace in model.asked} == {
        (("open",), 2 * DAY + 9 * HOUR, False)
    }
    assert "adds nothing" not in mornings["summary"]


def test_a_model_that_a_simple_order_matches_is_not_praised():
    cases = [case("slow9", 0, 100), case("quick1", 1, 20)]
    assert "adds nothing" in replay_mornings(TASK, {"model": ByName()}, cases, top=1)["summary"]
    assert "No morning had more than 2" in replay_mornings(TASK, {"model": ByName()}, cases, top=2)["summary"]
