import pytest

from app.counterfactuals.explainer import Explainer
from app.counterfactuals.fit.quality import Attempt, CounterfactualQuality, assess_counterfactuals, figures
from app.counterfactuals.log_statistics import EDGE, unseen_transitions
from app.demo.simulator import simulate
from app.eventlog.trace import Event, Trace
from app.labels.labelling import label_cases
from app.prediction.predictor import Predictor

SMOOTH = [
    "Register",
    "Check documents",
    "Check credit",
    "Send offer",
    "Draft contract",
    "Final review",
    "Approved",
]


def finished(*activities):
    return Trace(tuple(map(Event, activities)), finished=True, may_resume=True)


def test_the_good_ending_gives_the_outcome_away_and_a_remedy_does_not(demo_bundle):
    assert "Approved" in demo_bundle.part(Explainer).give_aways
    assert "Send reminder" not in demo_bundle.part(Explainer).give_aways


def test_a_step_is_unseen_if_no_case_shows_it_and_only_a_finished_trace_has_a_last_one(demo_bundle):
    statistics, ids = (
        demo_bundle.part(Explainer).statistics,
        demo_bundle.part(Predictor).encoding.activity_ids,
    )
    trace = (ids["Register"], ids["Send offer"], ids["Draft contract"])
    assert statistics.with_edges([trace], finished=True).tolist() == [[EDGE, *trace, EDGE]]
    for ended in (False, True):
        with_edges = statistics.with_edges([trace], ended)
        assert unseen_transitions(statistics.rarity, with_edges) == [1 + ended]
        assert unseen_transitions(statistics.rarity_given(trace, ended), with_edges) == [0]


def test_a_rule_that_the_user_gave_is_not_mined_again(demo_bundle):
    rules = demo_bundle.part(Explainer).rules.rules
    assert [rule.source for rule in rules if rule.text == "Init[Register]"] == ["user"]


def test_the_figures_of_known_results(demo_bundle):
    lost = finished(*SMOOTH[:2], "Request documents", *SMOOTH[2:-1])
    attempts = [Attempt(lost, [finished(*SMOOTH), lost], 0.01), Attempt(lost, [], 0.03)]
    got = figures(
        demo_bundle.part(Explainer), attempts, judge=lambda counts: counts.sum(axis=1) == len(SMOOTH)
    )
    assert (got.factuals, got.coverage, got.median_ms, got.results) == (2, 0.5, 20, 2)
    assert (got.flips_again, got.no_violation, got.distances.dl) == (0.5, 0.5, 1)
    assert (got.edits, got.judge_agrees, got.unseen_steps, got.dense) == (2, 1, 0, 1)
    assert (got.give_away_edits, got.only_give_aways) == (0.5, 0)


def test_any_log_can_be_assessed(demo_bundle):
    cases = label_cases(demo_bundle.task, simulate(200, seed=3)).cases
    got = assess_counterfactuals(demo_bundle.part(Explainer), cases)
    assert got.factuals > 5
    assert got.flips_again == got.no_violation == 1
    assert got.judge_agrees == pytest.approx(1, abs=0.2)
    assert assess_counterfactuals(
        demo_bundle.part(Explainer), [case for case in cases if not case.undesired]
    ) == CounterfactualQuality(0)
