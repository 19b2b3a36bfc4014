"""A made-up sale with a known best policy, for prices, costs and waiting.

A visit adds 100 to a large deal, or 300 if it follows the enquiry. Gifts add 30. Staff mostly quote the
list price, though a small deal gains 80 from the discount and a large one loses as much.
"""

from random import Random
from types import SimpleNamespace

import pytest

from app.bundle.parts import Parts
from app.declare.stored import RULES_FILE
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.prediction.fit.encoding import fit_encoding
from app.recommendations.fit.fitter import fit_recommender
from app.recommendations.recommender import advise

TASK = {
    "name": "sales",
    "log": {"path": "sales.csv"},
    "outcome": {"activity": "Lost"},
    "features": {"attributes": ["Size"]},
}
ACTIONS = {"controllable": ["Visit", "Gift"], "choose": {"Quote": "Discount"}, "costs": {"Gift": 90}}


def sale(random):
    large, early, late, gift, discount = (random.random() < chance for chance in (0.5, 0.3, 0.2, 0.3, 0.2))
    late &= not early
    profit = (
        random.gauss(500, 40) + large * (100 * early + 300 * late) + 30 * gift + discount * (80 - 160 * large)
    )
    lost = random.random() < 0.2
    steps = ["Open", *["Visit"] * early, "Enquiry", *["Visit"] * late, "Prepare"]
    events = [
        *map(Event, steps),
        Event("Quote", attributes={"Discount": 0.1 * discount}),
        *[Event("Gift")] * gift,
    ]
    events.append(Event("Lost" if lost else "Won", attributes={"Profit": profit}))
    return Case(
        Trace(tuple(events), attributes={"Size": "large" if large else "small"}, finished=True), lost, None
    )


def fitted(count, process=sale, **sections):
    task, random = Task.model_validate(TASK | sections), Random(0)
    cases = [process(random) for _ in range(count)]
    encoding = fit_encoding(task, cases)
    files = fit_recommender(task, encoding, cases).files
    return Parts(task, {**files, "encoding.json": encoding.model_dump_json().encode(), RULES_FILE: b"[]"})


@pytest.fixture(scope="module")
def model():
    return fitted(1500, actions=ACTIONS, value={"attribute": "Profit"})


def ask(model, size, *steps):
    trace = Trace(tuple(map(Event, steps)), attributes={"Size": size})
    answer = SimpleNamespace(probability=0.2, probability_low=0.1, probability_high=0.3, reason=None)
    return advise(model, [trace], [answer])[0]


def test_waiting_beats_a_visit_that_would_help_less_now_than_later(model):
    early = ask(model, "large", "Open")
    assert early.recommendation.kind == "wait"
    assert "later" in early.recommendation.summary
    late = ask(model, "large", "Open", "Enquiry").recommendation
    assert late.activity == "Visit"
    assert late.gain == pytest.approx(0.8 * 300, rel=0.15)
    assert ask(model, "small", "Open", "Enquiry").none_because.code == "no_gain"


def test_a_value_is_chosen_against_the_usual_mix(model):
    small, large = (ask(model, size, "Open", "Enquiry", "Prepare") for size in ("small", "large"))
    assert small.recommendation.attributes == {"Discount": 0.1}
    assert small.recommendation.summary.startswith("When “Quote” comes, set Discount to 0.1: it gains about")
    assert [option.gain for option in small.options] == pytest.approx([64, -16], abs=12)
    assert [option.attributes["Discount"] for option in large.options] == [0, 0.1]


def test_a_step_that_costs_more_than_it_brings_is_advised_against(model):
    advice = ask(model, "small", "Open", "Enquiry", "Prepare", "Quote")
    assert advice.recommendation.kind == "wait"
    assert [option.gain for option in advice.options] == pytest.approx([0.3 * 60, -0.7 * 60], abs=10)


def race(random):
    """Staff chase whoever has not replied yet, to no effect."""
    chased = next((round for round in range(3) if random.random() < 0.4), 3)
    steps = ["Quote", *["Chase"] * chased, *(["Lost"] if chased == 3 else ["Reply", "Won"])]
    return Case(
        Trace(tuple(map(Event, steps)), attributes={"Size": "small"}, finished=True), chased == 3, None
    )


def test_waiting_gets_no_credit_for_a_customer_who_replies_first():
    advice = ask(fitted(600, race, actions={"controllable": ["Chase"]}), "small", "Quote", "Chase")
    assert advice.recommendation is None
    assert [option.activity for option in advice.options] == ["Chase"]


def shipment(random):
    """It must go by air or by sea. Air gains above size 50, and loses below."""
    size, by_air = random.uniform(0, 100), random.random() < 0.3
    profit, lost = random.gauss(by_air * 4 * (size - 50), 100), random.random() < 0.2
    ending = Event("Lost" if lost else "Won", attributes={"Profit": profit})
    events = Event("Open"), Event("Air" if by_air else "Sea"), ending
    return Case(Trace(events, attributes={"Size": size}, finished=True), lost, None)


def test_a_trade_off_goes_to_the_better_side_and_a_close_call_is_left_to_staff():
    model = fitted(1000, shipment, actions={"controllable": ["Air", "Sea"]}, value={"attribute": "Profit"})
    advised = {size: ask(model, float(size), "Open").recommendation for size in range(100)}
    assert {advised[size].activity for size in range(35)} == {"Sea"}
    assert {advised[size].activity for size in range(60, 100)} == {"Air"}
    assert None in advised.values()
    assert all(option.gain_low > 0 for option in advised.values() if option)


def test_with_no_actions_only_the_next_step_is_told():
    advice = ask(fitted(300), "small", "Open", "Enquiry", "Prepare")
    assert advice.none_because.code == "no_actions"
    assert advice.next[0] == ("Quote", pytest.approx(1, abs=0.02))


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"actions": {"costs": {"Gift": 0.1}}}, "not controllable"),
        ({"actions": ACTIONS}, "could never pay"),
        ({"actions": {"choose": {"Quote": "Profit"}}, "value": {"attribute": "Profit"}}, "cannot choose"),
        ({"value": {"attribute": "Size"}}, "cannot be a feature"),
        ({"value": {"attribute": "Profit", "undesired": -1}}, "not both"),
        ({"value": {"undesired": 400}}, "below 0"),
    ],
)
def test_a_task_that_contradicts_itself_is_refused(sections, message):
    with pytest.raises(ValueError, match=message):
        Task.model_validate(TASK | sections)
