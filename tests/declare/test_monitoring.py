from itertools import accumulate, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.declare.conditions import Conditions
from app.declare.decl import parse_decl
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.eventlog.trace import Event, Trace
from app.units import DAY
from tests.declare import ltlf, mp_declare
from tests.declare.mp_declare import ALWAYS
from tests.declare.traces import trace_of

SHAPES = [
    *((template, ("a",)) for template in ltlf.UNARY),
    *product(ltlf.BINARY, [("a", "b"), ("a", "a")]),
]
values = st.dictionaries(st.sampled_from("xy"), st.sampled_from([0.0, 1.0, 2.0]))


@st.composite
def traces(draw):
    steps = draw(
        st.lists(st.tuples(st.sampled_from("aabbc"), st.integers(0, 2), values), min_size=1, max_size=8)
    )
    times = list(accumulate(gap for _, gap, _ in steps))
    events = [Event(name, time, attributes=sent) for (name, _, sent), time in zip(steps, times, strict=True)]
    as_of = draw(st.none() | st.integers(times[-1], times[-1] + 4))
    return Trace(tuple(events), None, draw(values), draw(st.booleans()), as_of)


def verdicts(rules, trace, resource_column=None):
    report = RuleBook(rules, resource_column).report(trace)
    found = {each.rule: ("violated", each.position) for each in report.violated}
    found |= {each.rule: ("pending", each.position) for each in report.pending}
    return [found.get(rule.text, ("satisfied", None)) for rule in rules]


def status(line, trace, resource_column=None):
    return verdicts(parse_decl(line), trace, resource_column)[0][0]


@settings(max_examples=150)
@given(
    st.just(ALWAYS) | mp_declare.conditions("A"),
    st.just(ALWAYS) | mp_declare.conditions("T"),
    st.just(ALWAYS) | mp_declare.conditions("AT"),
    st.none() | st.tuples(st.integers(0, 3), st.integers(0, 3)).map(sorted),
    traces(),
)
def test_every_template_agrees_with_the_plain_reading(activation, target, pair, window, trace):
    # The part about A is never true. It keeps a `pair` that happens to read T alone from being a `target`.
    parts = [target.text, pair.text and f"{pair.text} or A.x < 0"]
    second = " and ".join(f"({part})" for part in parts if part)
    conditions = Conditions(
        activation.text or "not A.x < 0", second, "{},{},s".format(*window) if window else ""
    )
    rules = [Rule(*shape, conditions=conditions) for shape in SHAPES]
    for rule, found in zip(rules, verdicts(rules, trace), strict=True):
        assert found == mp_declare.judge(*rule[:2], activation, target, pair, window, trace), rule.text


def test_a_condition_that_always_holds_changes_nothing():
    plain = [Rule(*shape) for shape in SHAPES]
    conditioned = [rule._replace(conditions=Conditions("not A.x is 1")) for rule in plain]
    for word in (word for length in range(5) for word in product("abc", repeat=length)):
        trace = trace_of(word, finished=True)
        assert [each for each, _ in verdicts(conditioned, trace)] == [
            each for each, _ in verdicts(plain, trace)
        ]


@pytest.mark.parametrize(
    ("as_of", "expected"), [(None, "pending"), (3 * DAY, "pending"), (3 * DAY + 1, "violated")]
)
def test_a_window_that_has_run_out_is_violated(as_of, expected):
    trace = Trace((Event("Order", 0.0),), as_of=as_of)
    assert status("Response[Order, Ship] | | |0,3,d", trace) == expected
    assert status("Existence[Ship] | |0,3,d", trace) == expected


@pytest.mark.parametrize(
    ("template", "activities", "expected"),
    [
        ("Response[a, b] |", "ab", "satisfied"),
        ("Response[a, b] |", "ba", "violated"),
        ("Not Response[a, b] |", "ab", "satisfied"),
        ("Absence[a]", "a", "satisfied"),
        ("Existence[a]", "", "violated"),
    ],
)
def test_unknown_times_are_not_held_against_a_trace(template, activities, expected):
    assert status(f"{template} | |1,3,d", trace_of(activities, finished=True)) == expected


def test_a_resource_goes_by_its_column_too_and_is_not_carried_forward():
    def paid_by(payer):
        return Trace((Event("Approve", resource="Ann"), Event("Pay", resource=payer)))

    for name in ("resource", "org:resource", "clerk"):
        rule = f"Precedence[Approve, Pay] | |same {name}|"
        found = [status(rule, paid_by(payer), "clerk") for payer in ("Ann", "Bo", None)]
        assert found == ["satisfied", "violated", "violated"]


def test_one_unanswered_activation_is_found_in_a_long_trace():
    orders = [Event("Order", float(n), attributes={"id": float(n)}) for n in range(2_500)]
    shipped = [Event("Ship", 2_500.0 + n, attributes={"id": float(n)}) for n in range(2_500)]
    book = RuleBook(parse_decl("Init[Ship]\nSuccession[Order, Ship] | |same id |0,2500,s"))
    assert book.broken_conditioned(Trace((*orders, *shipped))) == set()
    assert book.broken_conditioned(Trace((*orders, *shipped[:-1]))) == set()
    assert book.broken_conditioned(Trace((*orders, *shipped[1:]))) == {book.rules[1]}
    assert book.report(Trace((*orders[:-1], *shipped))).violated[1].position == 4_998
