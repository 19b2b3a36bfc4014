import subprocess
import sys

import numpy as np
import pytest

from app.bundle.parts import Parts
from app.errors import InvalidTrace, Unsupported
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.processing_time.columns import encode
from app.processing_time.fit.attribution import global_attribution
from app.processing_time.fit.fitter import fit_processing_time, try_processing_time
from app.processing_time.fit.steps import TimedSteps
from app.processing_time.model import ProcessingTime
from app.units import WEEK
from tests.uncertainty.exact import exact_shapley

TASK = Task.model_validate(
    {
        "name": "steps",
        "log": {"path": "steps.csv"},
        "outcome": {"longer_than": "P1D"},
        "features": {"attributes": ["x1", "x2", "Took"], "known_at_start": ["x1", "x2"]},
    }
)
NEW_CASE = Trace(())


def cases(count, seed=0):
    """One step each, which takes x1 + x2 * noise. `Took` is written down afterwards."""
    random = np.random.default_rng(seed)
    x1, x2 = random.uniform(2000, 3000, count), random.uniform(10, 500, count)
    seconds = x1 + x2 * random.normal(size=count).clip(-3.9, 3.9)
    steps = [
        Event("Cut", at * 9000 + took, at * 9000.0, "Ann", {"x1": first, "x2": second, "Took": took})
        for at, (first, second, took) in enumerate(np.column_stack([x1, x2, seconds]).tolist())
    ]
    return [Case(Trace((step,), f"case-{at}"), False, step.timestamp) for at, step in enumerate(steps)]


def fit(cases):
    return fit_processing_time(TASK, [case.trace for case in cases])


def step(**attributes):
    return Event("Cut", start=36_000.0, resource="Ann", attributes={"x1": 2500, "x2": 250, **attributes})


@pytest.fixture(scope="module")
def model():
    return ProcessingTime(fit(cases(3000)))


def share_covered(model, coverage, **withheld):
    covered = []
    for case in cases(1000, seed=2):
        (event,) = case.trace.events
        low, high = model.estimate(NEW_CASE, event._replace(timestamp=None, **withheld), coverage).conformal
        covered.append(low <= event.timestamp - event.start <= high)
    return np.mean(covered)


@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_intervals_cover_new_steps_at_any_coverage(model, coverage):
    standard_error = np.sqrt(coverage * (1 - coverage) / 750)
    assert share_covered(model, coverage) == pytest.approx(coverage, abs=3 * standard_error)


def test_a_rare_slow_activity_is_kept_apart_from_the_instant_ones():
    took = [("Appeal", 90_000.0) if at % 40 == 0 else ("File", at % 3) for at in range(480)]
    traces = [
        Trace((Event(name, at * WEEK + seconds, at * WEEK),)) for at, (name, seconds) in enumerate(took)
    ]
    model = ProcessingTime(fit_processing_time(TASK, traces))
    appeal, filing = (model.estimate(NEW_CASE, Event(name, start=0.0)) for name in ("Appeal", "File"))
    assert appeal.point == 90_000
    assert filing.conformal[1] <= 2


@pytest.mark.parametrize(
    "withheld", [{"resource": None}, {"attributes": {}}, {"start": None, "resource": None, "attributes": {}}]
)
def test_intervals_cover_steps_that_lack_facts(model, withheld):
    assert 0.87 <= share_covered(model, 0.9, **withheld) <= 0.95


def test_it_beats_each_activitys_quantiles_when_attributes_matter():
    quality = try_processing_time(TASK, cases(1000), cases(500, seed=1))
    assert quality["interval_score_seconds"] < 0.8 * quality["baseline"]["interval_score_seconds"]


def test_a_coverage_past_the_calibration_data_has_no_upper_bound(model):
    assert model.estimate(NEW_CASE, step(), coverage=0.99999).conformal == (0, None)


def test_the_profile_follows_the_spread_and_not_the_coverage(model):
    for x2, profile in [(20, "low"), (250, "medium"), (490, "high")]:
        assert {model.estimate(NEW_CASE, step(x2=x2), c).profile for c in (0.5, 0.9, 0.99)} == {profile}


def test_the_width_is_attributed_to_x2_and_the_level_to_x1(model):
    attribution = model.attribute(NEW_CASE, step(x1=2900, x2=480))
    width = attribution.width.contributions
    assert width["x2"] > 3 * max(abs(seconds) for name, seconds in width.items() if name != "x2")
    assert attribution.low.contributions["x1"] > 250 and attribution.high.contributions["x1"] > 250
    assert model.attribution.features[0].feature == "x2"


@pytest.mark.parametrize("asked", [step(), Event("Cut")])
def test_attributions_add_up_to_the_forests_interval(model, asked):
    low, high = model.estimate(NEW_CASE, asked, 0.8).quantiles
    attribution = model.attribute(NEW_CASE, asked, 0.8)
    for part, value in [(attribution.low, low), (attribution.high, high), (attribution.width, high - low)]:
        assert part.value == pytest.approx(value)
        assert part.base + sum(part.contributions.values()) == pytest.approx(value)


def test_the_global_attribution_agrees_with_exact_enumeration(model):
    steps = TimedSteps.of(model.reader, [case.trace for case in cases(4, seed=3)])
    rows, count = encode(model.columns, steps.facts), len(model.columns)
    varying = np.flatnonzero([len(np.unique(each)) > 1 for each in np.vstack([rows, model.background]).T])

    def bounds(asked):
        whole = np.tile(rows[0], (len(asked), 1))
        whole[:, varying] = asked
        return model.forest_for(steps.facts[0]).bounds(whole, coverage=0.9)

    exact = np.zeros((count, 3))
    values = [exact_shapley(bounds, row, model.background[:, varying]) for row in rows[:, varying]]
    exact[varying] = np.abs(values).mean(axis=0)
    ours = {
        each.feature: (each.low, each.high, each.width) for each in global_attribution(model, steps).features
    }
    errors = np.abs([ours[column.name] for column in model.columns] - exact)
    assert (errors <= 0.02 * exact.max(axis=0)).all()


def test_dependence_shows_wide_profiles_where_x2_is_large(model):
    points = model.attribution.features[0].dependence
    low, high = ([point for point in points if point.profile == profile] for profile in ("low", "high"))
    assert max(point.value for point in low) < min(point.value for point in high)
    assert max(point.contribution for point in low) < 0 < min(point.contribution for point in high)


def test_what_is_known_only_afterwards_is_no_feature(model):
    late = step(Took=9999)._replace(timestamp=99_999.0)
    assert model.estimate(NEW_CASE, late) == model.estimate(NEW_CASE, step())
    assert "Took" not in model.reader.names


def test_an_overlapping_step_is_not_in_the_past(model):
    events = (Event("A", 10, 0), Event("B", 50, 20), Event("C", 60, 30), Event("A", 100, 70))
    steps = list(model.reader.timed_steps(Trace(events)))
    named = [dict(zip(model.reader.names, facts, strict=True)) for facts, _ in steps]
    assert [facts["previous_activity"] for facts in named[1:]] == ["A", "A", "C"]
    assert (named[3]["last_run_seconds"], named[3]["waiting_seconds"], named[3]["earlier_runs"]) == (
        10,
        10,
        1,
    )
    for at, (facts, _) in enumerate(steps):
        assert model.reader.facts_before(Trace(events[:at]), events[at]._replace(timestamp=None)) == facts


def test_events_that_end_after_the_step_starts_are_left_out_with_a_warning(model):
    estimate = model.estimate(Trace((Event("Cut", 99_999.0),)), step())
    assert estimate.quantiles == model.estimate(NEW_CASE, step()).quantiles
    assert [warning.code for warning in estimate.warnings] == ["overlapping_events"]


def test_attributes_carry_forward_from_the_case(model):
    carried = model.estimate(Trace((), attributes={"x1": 2100, "x2": "30"}), step()._replace(attributes={}))
    assert carried == model.estimate(NEW_CASE, step(x1=2100, x2=30))


def test_unknown_and_missing_inputs_are_named(model):
    warnings = {w.code: w.message for w in model.estimate(NEW_CASE, Event("Weld", resource="Bo")).warnings}
    assert "Weld" in warnings["unknown_activity"] and "Bo" in warnings["unknown_category"]
    assert "x1" in warnings["missing_inputs"]
    assert not model.estimate(NEW_CASE, step(x1=1e300)).warnings


def test_an_unknown_activity_or_resource_is_not_taken_for_the_quickest():
    random = np.random.default_rng(0)
    paces = {"Stamp": 10, "Cut": 1000, "Weld": 5000}, {"Ann": 0.5, "Bo": 1, "Cy": 1.1, "Di": 2}
    drawn = [[random.choice(list(pace)).item() for pace in paces] for _ in range(1500)]
    events = [
        Event(activity, paces[0][activity] * paces[1][resource] * random.uniform(0.9, 1.1), 0.0, resource)
        for activity, resource in drawn
    ]
    model = ProcessingTime(fit_processing_time(TASK, [Trace((event,)) for event in events]))
    newcomer = model.estimate(NEW_CASE, Event("Cut", start=0.0, resource="Ed"))
    assert 800 < newcomer.point < 1300
    novelty = model.estimate(NEW_CASE, Event("Paint", start=0.0, resource="Bo"))
    assert novelty.conformal[0] < 100 and novelty.conformal[1] > 4000 and novelty.profile == "high"


def test_text_in_a_numeric_attribute_is_refused(model):
    with pytest.raises(InvalidTrace, match="x1"):
        model.estimate(NEW_CASE, step(x1="large"))


def test_a_log_without_start_times_has_no_model():
    ends_only = [case._replace(trace=Trace((Event("Cut", case.ended_at),))) for case in cases(100)]
    assert fit(ends_only) == {} and try_processing_time(TASK, ends_only, ends_only) is None
    with pytest.raises(Unsupported, match="start"):
        Parts(TASK, {}).part(ProcessingTime)


def test_training_is_seeded_and_keeps_no_real_step():
    few = cases(40)
    files = fit(few)
    assert files == fit(few)
    assert not any(b"case-" in content for content in files.values())
    real = {np.float32([c.trace.events[0].attributes[name] for name in ("x1", "x2")]).tobytes() for c in few}
    background = ProcessingTime(files).background[:, -2:]
    assert sum(row.tobytes() in real for row in background) <= 4  # chance alone pairs about one


def test_serving_does_not_import_scikit_learn():
    code = "import sys, app.curves.model; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
