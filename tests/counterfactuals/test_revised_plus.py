import numpy as np
import pytest
import torch

from app.counterfactuals.budget import Budget
from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.counterfactuals.revised_plus.descent import RevisedPlus
from app.counterfactuals.revised_plus.losses import Objective, Weights, elastic_net_loss, hinge_loss
from app.counterfactuals.revised_plus.starts import starts_for
from app.demo.simulator import true_risk
from app.eventlog.trace import Event, Trace
from app.prediction.predictor import Predictor
from tests.counterfactuals.checks import names, new_unseen_transitions, sent_again, space_of

OPTIONS = Options(method="revised_plus", budget=60)


@pytest.fixture(scope="module")
def explainer(by_label):
    return by_label


@pytest.fixture(scope="module")
def lost(lost):
    return lost[:4]


@pytest.fixture(scope="module")
def at_risk(explainer, at_risk):
    """Cases that are truly at risk, and for which the search shows that one step turns the model."""
    truly = (trace for trace in at_risk if len(trace.events) == 7 and true_risk(trace) > 0.5)
    return [
        trace for trace in truly if explainer.explain(trace, Options(horizon=1, budget=60)).counterfactuals
    ][:4]


def descend(explainer, spaces, **weights):
    """What the descents propose with some terms reweighted, as (problem, variant) pairs."""
    method = RevisedPlus(explainer.revised_plus.vae, explainer.revised_plus.committee, Weights(**weights))
    return [(space, ids) for space in spaces for ids in method.propose(space, Budget(60))]


@pytest.fixture(scope="module")
def spaces(explainer, lost):
    return [space_of(explainer, trace, OPTIONS) for trace in lost]


@pytest.fixture(scope="module")
def proposed(explainer, spaces):
    return descend(explainer, spaces)


def test_the_terms_are_the_papers_equations():
    assert hinge_loss(torch.tensor([-3.0, -1.0, 0.0, 2.0])).tolist() == [0, 0, 1, 3]
    assert elastic_net_loss(torch.tensor([[[0.5, -2.0]]])).item() == 2.5 + 4.25


@pytest.mark.parametrize("term", Weights._fields)
def test_each_term_alone_has_a_gradient(explainer, spaces, term):
    method, starts = explainer.revised_plus, starts_for(spaces[0])
    alone = Weights(0, 0, 0)._replace(**{term: 1})
    latents = starts.latents(method.vae).requires_grad_()
    Objective(method.vae, method.committee, alone, spaces[0], starts)(latents).sum().backward()
    assert latents.grad.isfinite().all()
    assert latents.grad.abs().max() > 1e-3


def test_without_the_hinge_fewer_decodings_flip(explainer, at_risk):
    spaces = [space_of(explainer, trace, OPTIONS._replace(horizon=2)) for trace in at_risk]
    assert len(descend(explainer, spaces, hinge=0)) < len(descend(explainer, spaces))


def test_the_elastic_net_keeps_the_closest_decodings_closer(explainer, spaces):
    def distance(weight):
        pairs = descend(explainer, spaces, distance=weight)
        distances = (sorted(space.distance(ids) for each, ids in pairs if each is space) for space in spaces)
        return np.mean([np.mean(own[:10]) for own in distances])

    assert distance(10) < distance(0)


def test_without_the_declare_term_more_decodings_break_rules(explainer, spaces, proposed):
    def breaking(pairs):
        return np.mean([space.constraints.broken([ids]).any() for space, ids in pairs])

    assert breaking(descend(explainer, spaces, declare=0)) > breaking(proposed) + 0.1


def test_results_flip_the_model_when_sent_again_and_break_no_rule(explainer, lost):
    for trace in lost:
        explanation = explainer.explain(trace, OPTIONS)
        assert explanation.method == "revised_plus"
        assert explanation.counterfactuals
        for each in explanation.counterfactuals:
            again = sent_again(explainer, trace, each)
            assert (again.predicted, again.probability) == ("desired", each.probability)
            assert not explainer.rules.report(trace._replace(events=each.events)).violated


def test_the_same_question_gets_the_same_answer(explainer, lost):
    assert explainer.explain(lost[0], OPTIONS) == explainer.explain(lost[0], OPTIONS)


def test_no_decoding_touches_what_is_frozen_or_not_controllable(explainer, lost):
    controllable = ("Approved", "Send reminder", "Call customer")
    options = OPTIONS._replace(frozen_events=3, controllable=controllable)
    pairs = descend(explainer, [space_of(explainer, trace, options) for trace in lost])
    assert pairs
    for space, ids in pairs:
        assert ids[:3] == space.variant[:3]
        fixed, kept = ([each for each in row if not space.controllable[each]] for row in (space.variant, ids))
        assert kept == fixed


def test_advice_for_running_cases_adds_controllable_steps_that_lower_the_true_risk(explainer, at_risk):
    helped = 0
    for trace in at_risk:
        found = explainer.explain(trace, OPTIONS._replace(horizon=2)).counterfactuals
        for each in found:
            assert names(each)[:7] == trace.activities
            assert len(each.events) <= 9
            assert not new_unseen_transitions(explainer, trace, each)
            assert set(names(each)[7:]) <= set(explainer.task.actions.controllable)
        helped += bool(found) and true_risk(trace._replace(events=found[0].events)) < true_risk(trace)
    assert helped >= len(at_risk) - 1 > 0


def test_an_unknown_activity_can_stay(explainer, lost):
    found = []
    for case in lost:
        first, *rest = case.events
        trace = case._replace(events=(first, first._replace(activity="Scan passport"), *rest))
        found += explainer.explain(trace, OPTIONS._replace(frozen_events=2)).counterfactuals
    assert found
    assert all(names(each)[1] == "Scan passport" for each in found)


def test_a_decoding_that_displaces_an_unknown_activity_can_be_scored(explainer):
    space = space_of(
        explainer, Trace(tuple(map(Event, ["Register", "Scan", "Send offer"])), finished=True), OPTIONS
    )
    swapped = (space.variant[1], space.variant[2], space.variant[2], space.variant[1])
    assert space.edits(swapped) is None
    scored = space.variations.trace(space.candidate(swapped))
    assert scored.activities == ("Scan", "Send offer", "Send offer", "Scan")


def test_it_never_falls_back_on_the_search(demo_bundle, by_label, lost):
    explainer = Explainer(demo_bundle.files, by_label.task, demo_bundle.part(Predictor))
    explainer.revised_plus.ITERATIONS = 0
    assert explainer.explain(lost[0], OPTIONS._replace(method="search")).counterfactuals
    assert not explainer.explain(lost[0], OPTIONS).counterfactuals


def test_a_long_trace_gets_fewer_starts(explainer):
    trace = Trace((Event("Register"), *[Event("Request documents")] * 4999))
    assert starts_for(space_of(explainer, trace, OPTIONS)).ids.numel() < 2 * 5010
