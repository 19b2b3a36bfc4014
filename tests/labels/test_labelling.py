import math
from random import Random

import pytest

from app.errors import CannotTrain, InvalidTrace
from app.eventlog.trace import Event, Trace
from app.labels.labelling import label_cases, require_both_outcomes
from app.labels.names import absent_names, refuse_misspelt
from app.labels.prefixes import open_prefixes
from tests.cases import DAY, task, trace


def outcomes(task, traces):
    return [case.undesired for case in label_cases(task, traces).cases]


def test_an_activity_marks_the_undesired_cases():
    assert outcomes(task({"activity": ["X", "Y"]}), map(trace, ["ab", "aXb", "Y"])) == [False, True, True]


def test_a_deadline_is_missed_only_once_it_has_passed():
    traces = [trace("ab", gap=2 * DAY), trace("ab", gap=2 * DAY + 1)]
    assert outcomes(task({"longer_than": "P2D"}), traces) == [False, True]


def test_a_deadline_needs_times():
    with pytest.raises(CannotTrain, match="timestamps"):
        label_cases(task({"longer_than": "P2D"}), [trace("ab", day=None)])


def test_an_attribute_is_compared_as_text_and_its_last_value_counts():
    changed = Trace((Event("a", attributes={"code": 7.0}), Event("b", attributes={"code": 1.0})))
    traces = [trace("a", day=None, code="1"), trace("a", day=None, code=7.0), changed, trace("a", day=None)]
    labelled = label_cases(task({"attribute": "code", "equals": 1}), traces)
    assert [case.undesired for case in labelled.cases] == [True, False, True]
    assert labelled.dropped == {"no value for 'code'": 1}


def test_open_cases_get_no_label_and_are_counted():
    labelled = label_cases(task(finished_when=["e", "X"]), map(trace, ["ae", "a", "aX", "ab"]))
    assert [case.trace.activities for case in labelled.cases] == [("a", "e"), ("a", "X")]
    assert labelled.account(held_out=0)["read"] == 4
    assert labelled.dropped == {"still open": 2}


def test_what_follows_the_finish_is_no_part_of_the_case():
    (case,) = label_cases(task(finished_when=["e"], ends_at="finish"), [trace("aeX")]).cases
    assert (case.trace.activities, case.undesired) == (("a", "e"), False)


def cut_off_log(days):
    """Every other case takes 20 days, so at the log's end only the quick ones have finished."""
    whole = [trace("ae", day, gap=(1 if day % 2 else 20) * DAY) for day in range(days)]
    return [
        each._replace(events=tuple(e for e in each.events if e.timestamp <= days * DAY)) for each in whole
    ]


@pytest.mark.parametrize("mistyped", [[], [trace("ab", gap=9999 * DAY)]])
def test_late_starters_are_dropped_where_only_short_cases_have_finished(mistyped):
    labelled = label_cases(task({"longer_than": "P10D"}, finished_when=["e"]), [*cut_off_log(100), *mistyped])
    assert [case.undesired for case in labelled.cases] == [True, False] * 40 + [True] * (1 + len(mistyped))
    assert any("only short cases finish" in reason for reason in labelled.dropped)


def test_a_log_too_short_to_drop_its_late_starters_says_so():
    labelled = label_cases(task({"longer_than": "P10D"}, finished_when=["e"]), cut_off_log(30))
    assert list(labelled.dropped) == ["still open"]
    assert "over-represented" in labelled.notes[0]


@pytest.mark.parametrize("name", ["withdrawn", "Withdrwan"])
def test_a_misspelt_activity_is_refused_beside_a_right_one(name):
    with pytest.raises(CannotTrain, match=f"{name}.*Write 'Withdrawn'"):
        refuse_misspelt(task({"activity": ["Declined", name]}), {"Declined", "Withdrawn"})


def test_a_rare_activity_that_is_absent_is_only_noted():
    releases = task({"activity": ["Release A", "Release B"]})
    refuse_misspelt(releases, {"Release A"})
    assert absent_names(releases, {"Release A"}) == ["The task names 'Release B', which never occurs."]


def test_an_open_case_that_met_its_outcome_is_undesired_and_has_no_remaining_time():
    claims = task(finished_when=["e"])
    labelled = label_cases(claims, [trace("abX"), trace("ae"), trace("ab", day=9)])
    rejected, paid = labelled.cases
    assert (rejected.undesired, rejected.trace.finished, paid.undesired) == (True, False, False)
    assert math.isnan(rejected.duration)
    assert [each.remaining for each in open_prefixes(claims.outcome, labelled.cases)] == [None, None, 3600]
    assert "stop at 'X'; if that ends a case, add it to finished_when" in labelled.notes[0]


def test_an_open_case_is_undesired_once_the_log_outlasts_its_deadline():
    deadline = task({"longer_than": "P3D"}, finished_when=["e"])
    labelled = label_cases(deadline, [trace("abc", gap=2 * DAY), trace("a"), trace("ae"), trace("a", day=3)])
    assert [case.undesired for case in labelled.cases] == [True, True, False]
    assert labelled.dropped == {"still open": 1}
    assert len(open_prefixes(deadline.outcome, labelled.cases[:1])) == 2


def test_an_attribute_settles_no_open_case():
    coded = task({"attribute": "code", "equals": 1}, finished_when=["e"])
    assert label_cases(coded, [trace("a", code=1.0)]).dropped == {"still open": 1}


@pytest.mark.parametrize("days", [30, 100])
def test_open_undesired_cases_do_not_count_among_late_starters(days):
    traces = [*cut_off_log(days), trace("aX", day=0), trace("aX", day=days - 2)]
    traces += [trace("aXe", day=day % 5) for day in range(10)]
    cases = label_cases(task(finished_when=["e"]), traces).cases
    assert [case.started_at for case in cases if not case.trace.finished] == [0]


def steady_log(seed, days=lambda random, start: random.expovariate(1 / 8)):
    random = Random(seed)
    return [trace("ae", start / 10, gap=days(random, start / 10) * DAY) for start in range(2000)]


def first_start(traces):
    return min(case.started_at for case in label_cases(task({"longer_than": "P20D"}), traces).cases) / DAY


@pytest.mark.parametrize("mistyped", [[], [trace("ae", day=-9999)] * 2])
def test_an_export_of_everything_touched_since_a_day_starts_on_that_day(mistyped):
    export = [each for each in steady_log(0) if each.events[-1].timestamp >= 100 * DAY]
    assert 100 <= first_start([*export, *mistyped]) < 101


@pytest.mark.parametrize(
    "days",
    [
        lambda random, start: random.expovariate(1 / 8),
        lambda random, start: random.uniform(15, 25),
        lambda random, start: random.lognormvariate(1, 1.5),
        lambda random, start: 30 - start % 30,
    ],
    ids=["exponential", "never quick", "long tail", "closed monthly"],
)
def test_a_whole_log_keeps_its_first_cases(days):
    assert [first_start(steady_log(seed, days)) for seed in range(5)] == [0] * 5


def test_an_outcome_with_one_class_is_refused_by_name():
    misspelt = task({"activity": "Declind"})
    with pytest.raises(CannotTrain, match=r"Declind.*0 undesired and 50 desired"):
        require_both_outcomes(misspelt, label_cases(misspelt, [trace("ab", day=None)] * 50))


def test_a_value_without_a_limit_is_named():
    by_priority = task({"longer_than": {"1": "P1D", "2": "P3D"}, "by": "priority"})
    assert outcomes(by_priority, [trace("ab", gap=2 * DAY, priority=each) for each in (1.0, "2")]) == [
        True,
        False,
    ]
    with pytest.raises(InvalidTrace, match="priority = 'Urgent' has no limit"):
        label_cases(by_priority, [trace("ab", priority="Urgent")])


def test_an_open_case_whose_clock_stopped_in_time_is_desired():
    resolved = task({"longer_than": "P3D", "clock": {"stops": "r"}}, finished_when=["e"])
    assert outcomes(resolved, [trace("arx", gap=2 * DAY), trace("axr", gap=2 * DAY)]) == [False, True]
