from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from app.counterfactuals.alignment import align, align_around
from app.counterfactuals.edits import Move, apply_all

traces = st.lists(st.sampled_from("abcde"), max_size=12).map(tuple)


def after(trace, edits):
    return tuple(trace[step] if isinstance(step, int) else step for step in apply_all(edits, len(trace)))


@given(traces, traces, traces)
def test_the_edits_lead_to_the_variant_and_spare_the_frozen_past(past, rest, other):
    edits = align(past + rest, past + other, len(past))
    assert after(past + rest, edits) == past + other
    assert len(edits) <= Levenshtein.distance(rest, other)
    assert apply_all(edits, len(past + rest))[: len(past)] == list(range(len(past)))


@given(traces, traces)
def test_edits_go_around_activities_that_may_not_move(trace, variant):
    edits = align_around(trace, variant, 0, "bcde")
    assert (edits is None) == (trace.count("a") != variant.count("a"))
    if edits is not None:
        assert after(trace, edits) == variant
        assert all("a" not in each.activities for each in edits)


def test_a_swap_is_one_move():
    (edit,) = align("abcd", "acbd")
    assert edit in (Move(2, "c", to=1), Move(1, "b", to=3))
