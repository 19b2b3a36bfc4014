from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from app.counterfactuals.alignment import Change, align, align_around, applied

traces = st.lists(st.integers(0, 4), max_size=12).map(tuple)


def after(trace, changes):
    return tuple(
        trace[step] if step < len(trace) else step - len(trace) for step in applied(len(trace), changes)
    )


@given(traces, traces, traces)
def test_the_changes_lead_to_the_variant_and_spare_the_frozen_past(past, rest, other):
    changes = align(past + rest, past + other, len(past))
    assert after(past + rest, changes) == past + other
    assert len(changes) <= Levenshtein.distance(rest, other)
    assert applied(len(past + rest), changes)[: len(past)] == list(range(len(past)))


@given(traces, traces)
def test_changes_go_around_activities_that_may_not_move(trace, variant):
    changes = align_around(trace, variant, 0, [False, True, True, True, True])
    assert (changes is None) == (trace.count(0) != variant.count(0))
    if changes is not None:
        assert after(trace, changes) == variant
        assert all(each.activity != 0 and (each.op != "replace" or trace[each.at] != 0) for each in changes)


def test_a_swap_is_one_move():
    (change,) = align((0, 1, 2, 3), (0, 2, 1, 3))
    assert change in (Change("move", 1, 2, source=2), Change("move", 3, 1, source=1))
