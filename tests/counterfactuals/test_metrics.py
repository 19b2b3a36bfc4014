import pytest

from app.counterfactuals.metrics import as_in_the_paper, distances, diversity


def row(*ids):
    return as_in_the_paper(ids, activities=3, width=6)


def test_a_trace_is_numbered_from_one_then_ended_and_padded():
    assert row(0, 2).tolist() == [1, 3, 4, 0, 0, 0]


def test_one_insertion_shifts_every_later_position():
    got = distances(row(0, 1, 1), row(0, 2, 1, 1))
    assert (got.length, got.l0, got.l1, got.l2, got.dl, got.lcp) == (5, 3, 6, pytest.approx(6**0.5), 2, 1)
    assert got.emd == pytest.approx(3 / 6)


def test_one_result_has_no_diversity():
    assert diversity([row(0, 1)]) == 0 < diversity([row(0, 1), row(0, 2)])
