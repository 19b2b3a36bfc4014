import numpy as np

from app.eventlog.case import Case
from app.labels.prefixes import open_prefixes
from app.labels.split import folds_in_time, split_by_time
from tests.cases import DAY, task, trace


def case(activities, day=0, undesired=False):
    whole = trace(activities, day, gap=DAY)._replace(finished=True)
    return Case(whole, undesired, whole.events[-1].timestamp)


def test_the_latest_fifth_is_held_out_and_nothing_of_its_period_is_learned():
    earlier, later = split_by_time([case("abcd", day) for day in reversed(range(10))])
    assert [each.started_at / DAY for each in later] == [8, 9]
    assert max(event.timestamp for each in earlier for event in each.trace.events) == 8 * DAY
    assert [each.trace.finished for each in earlier] == [True] * 6 + [False] * 2


def test_a_log_without_times_that_is_sorted_by_outcome_has_both_classes_on_each_side():
    cases = [case("ab", day=None, undesired=number >= 40) for number in range(50)]
    earlier, later = split_by_time(cases)
    assert [sum(each.undesired for each in part) for part in (earlier, later)] == [8, 2]


def test_folds_are_whole_periods_even_where_the_outcomes_rate_drifts():
    cases = [case("a", day, undesired=day > 50 or day % 7 == 0) for day in range(100)]
    assert folds_in_time(cases, 5).tolist() == np.tile(np.arange(5).repeat(5), 4).tolist()


def test_only_running_prefixes_with_an_open_outcome_are_judged():
    def lengths(outcome, activities):
        return [len(each.trace.events) for each in open_prefixes(task(outcome).outcome, [case(activities)])]

    assert lengths({"activity": "X"}, "abc") == [1, 2]
    assert lengths({"activity": "X"}, "aXbc") == [1]
    assert lengths({"longer_than": "P2D"}, "abcdef") == [1, 2, 3]
