from app.counterfactuals.explainer import Explainer
from app.counterfactuals.explanation import Options
from app.prediction.examples import ExampleTraces
from app.prediction.predictor import Predictor


def test_the_first_example_is_at_risk_and_a_step_or_two_put_it_on_track(demo_bundle):
    explanation = demo_bundle.part(Explainer).explain(
        demo_bundle.part(ExampleTraces).traces[0], Options(budget=60)
    )
    assert explanation.answer.decision == "at_risk"
    assert explanation.counterfactuals[0].decision == "on_track"
    assert explanation.counterfactuals[0].distance <= 2


def test_the_others_are_on_track_and_lost_and_none_names_a_case(demo_bundle):
    _, safe, lost = demo_bundle.part(Predictor).predict(demo_bundle.part(ExampleTraces).traces)
    assert (safe.decision, lost.predicted) == ("on_track", "undesired")
    assert [(each.case_id, each.finished) for each in demo_bundle.part(ExampleTraces).traces] == [
        (None, False)
    ] * 2 + [(None, True)]
