from itertools import product

import numpy as np
import pytest

from app.declare.decl import parse_decl
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.declare.tables import padded
from app.declare.templates import TEMPLATES
from tests.declare import ltlf
from tests.declare.traces import trace_of

RULES = [
    *(Rule(template, ("a",)) for template in ltlf.UNARY),
    *(Rule(template, pair) for template in ltlf.BINARY for pair in (("a", "b"), ("a", "a"))),
]


def traces(longest):
    return ["".join(trace) for length in range(longest + 1) for trace in product("abc", repeat=length)]


def check(text, trace, finished):
    return RuleBook(parse_decl(text)).report(trace_of(trace, finished))


def test_the_reference_covers_every_template():
    assert {name.rstrip("0123456789") for name in TEMPLATES} <= {*ltlf.UNARY, *ltlf.BINARY}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.text)
def test_a_rule_means_its_ltlf_formula(rule):
    """Violated means that no continuation satisfies it, and the position is where that became so."""
    unary, binary = ltlf.formulas(rule.activities[0], rule.activities[-1])
    formula = (unary | binary)[rule.template]
    book, endings = RuleBook([rule]), traces(3)
    lost = {trace: not any(formula(trace + ending) for ending in endings) for trace in traces(4)}
    for trace in lost:
        position = next((at for at in range(len(trace)) if lost[trace[: at + 1]]), None)
        finished, running = book.report(trace_of(trace, True)), book.report(trace_of(trace, False))
        assert [each.position for each in finished.violated] == ([] if formula(trace) else [position]), trace
        assert [each.position for each in running.violated] == ([position] if lost[trace] else []), trace
        assert bool(running.pending) == (not formula(trace) and not lost[trace]), trace
        assert not finished.pending


def test_a_padded_batch_agrees_with_single_traces():
    book, batch = RuleBook(RULES), traces(4)
    tables = book.tables("ab")
    broken = tables.broken(
        tables.run(padded([["abc".index(each) for each in trace] for trace in batch])), True
    )
    for trace, row in zip(batch, broken, strict=True):
        assert [RULES[at].text for at in np.flatnonzero(row)] == [
            each.rule for each in book.report(trace_of(trace, True)).violated
        ]


PM4PY = {
    "existence": "Existence",
    "absence": "Absence",
    "exactly_one": "Exactly1",
    "init": "Init",
    "responded_existence": "Responded Existence",
    "coexistence": "Co-Existence",
    "noncoexistence": "Not Co-Existence",
    **{
        f"{prefix}{kind}": f"{name} {kind.title()}".strip()
        for prefix, name in (("", ""), ("alt", "Alternate"), ("chain", "Chain"))
        for kind in ("response", "precedence", "succession")
    },
}


@pytest.mark.parametrize("theirs", PM4PY)
def test_pm4py_agrees(theirs):
    from pm4py.algo.conformance.declare.variants.classic import apply_list

    batch = traces(6)[1:]
    activities = ("a", "b")[: TEMPLATES[PM4PY[theirs]].arity]
    model = {theirs: {activities if len(activities) == 2 else "a": {}}}
    expected = [each["is_fit"] for each in apply_list([list(trace) for trace in batch], model)]
    book = RuleBook([Rule(PM4PY[theirs], activities)])
    assert [book.report(trace_of(trace, True)).conforms for trace in batch] == expected


@pytest.mark.parametrize(
    ("text", "trace", "position"),
    [("Succession[a, b]", "ba", 0), ("Not Succession[a, b]", "aba", 1), ("Chain Precedence[a, b]", "b", 0)],
)
def test_violations_that_other_tools_miss(text, trace, position):
    for finished in (False, True):
        (finding,) = check(text, trace, finished).violated
        assert (finding.rule, finding.source, finding.position) == (text, "user", position)


def test_a_response_is_pending_until_the_case_finishes():
    running, finished = (check("Response[a, b]", "a", finished) for finished in (False, True))
    assert running.conforms and not running.violated
    assert [each.sentence for each in running.pending] == ["After “a”, “b” must follow."]
    assert not finished.conforms and finished.violated == running.pending


def test_outcome_rules_are_reported_but_do_not_decide_conformance():
    report = RuleBook([Rule("Existence", ("Pay",), "outcome")]).report(trace_of(["Check"], True))
    assert report.conforms and report.checked == 1 and report.violated[0].source == "outcome"


def test_the_position_is_right_deep_in_a_long_trace():
    trace = ["a", "b"] * 2_000 + ["b"] + ["c"] * 999
    assert check("Alternate Precedence[a, b]", trace, False).violated[0].position == 4_000


def test_no_rules():
    assert RuleBook([]).report(trace_of("abc", True)) == (True, 0, (), ())
