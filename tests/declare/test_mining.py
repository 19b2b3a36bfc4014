from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.declare.mining import BINARY, mine_rules
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.declare.tables import Tables, padded
from app.eventlog.case import Case
from app.eventlog.reading import read_log
from app.eventlog.task import read_task
from app.labels.labelling import label_cases
from tests.declare.traces import trace_of

SHORT_TRACES = padded([trace for length in range(7) for trace in product(range(4), repeat=length)])


def case(activities, undesired=False, finished=True):
    return Case(trace_of(activities, finished), undesired, None)


def mined(*cases):
    return {(rule.text, rule.source) for rule in mine_rules(cases)}


def every_rule_that_holds(cases):
    """The paper's definition, by brute force."""
    complete = [set(each.trace.activities) for each in cases if each.trace.finished]
    common = sorted(set.intersection(*complete)) if complete else []
    unary = ["Init", "End", "Existence", "Existence2", "Existence3", *(f"Exactly{n}" for n in range(1, 9))]
    rules = [Rule(template, (each,)) for template in unary for each in common]
    rules += [
        Rule(template, pair) for template in (*BINARY, "Co-Existence") for pair in permutations(common, 2)
    ]
    book = RuleBook(rules)
    broken = {found.rule for each in cases for found in book.report(each.trace).violated}
    return [rule for rule in rules if rule.text not in broken]


def verdicts(rules):
    tables = Tables(rules, "abc")
    states = tables.run(SHORT_TRACES)
    return [tables.broken(states, finished).any(axis=1).tolist() for finished in (False, True)]


@settings(max_examples=120)
@given(
    st.lists(
        st.builds(
            case,
            st.from_regex(r"\A(?:[abcx]{1,8}|x?ax?b{1,2}x?c|[ab]{2,4}c)\Z"),
            st.booleans(),
            st.sampled_from([True, True, False]),
        ),
        min_size=1,
        max_size=4,
    ).filter(lambda cases: not all("x" in each.trace.activities for each in cases if each.trace.finished))
)
def test_the_short_list_enforces_exactly_the_papers_rules(cases):
    rules = mine_rules(cases)
    process = every_rule_that_holds(cases)
    outcome = every_rule_that_holds([each for each in cases if not each.undesired])
    assert verdicts([rule for rule in rules if rule.source == "process"]) == verdicts(process)
    assert verdicts(rules) == verdicts(process + outcome)


def test_outcome_rules_hold_on_desired_cases_only():
    rules = mined(case("axb"), case("abx"), case("ay", undesired=True))
    assert {("Init[a]", "process"), ("Exactly1[b]", "outcome")} <= rules
    assert not any("y" in text.partition("[")[2] for text, _ in rules)


def test_a_cut_case_refutes_a_rule_only_by_violating_it():
    assert ("End[b]", "process") in mined(case("ab"), case("axb"), case("a", finished=False))
    assert ("Init[a]", "process") not in mined(case("ab"), case("x", finished=False))


def test_a_straight_process_of_many_activities_gives_a_rule_or_two_for_each():
    steps = [f"step {number}" for number in range(120)]
    rules = mine_rules([case(steps), case([*steps[:60], "detour", *steps[60:]])])
    book = RuleBook(rules)
    assert len(rules) < 3 * len(steps)
    assert book.report(trace_of(steps, True)).conforms
    assert not book.report(trace_of([*steps[:7], steps[90], *steps[7:90], *steps[91:]], True)).conforms


def test_long_random_traces_keep_only_what_they_share():
    random = np.random.default_rng(0)
    cases = [case(["open", *map(str, random.integers(400, size=4_998)), "close"]) for _ in range(8)]
    book = RuleBook(mine_rules(cases))
    assert {"Init[open]", "End[close]"} <= {rule.text for rule in book.rules}
    assert not book.report(cases[3].trace).violated


def test_nothing_is_mined_from_nothing():
    assert mined() == mined(case("ab", finished=False)) == mined(case("a"), case("b")) == set()


CLAIMS = [
    ["Submit", "Approve", "Request", "Pay", "Close"],
    ["Submit", "Reject", "Close"],
    ["Submit", "Approve", "Close"],
    ["Submit", "Close"],
]


def optional(traces):
    rules = mine_rules([case(trace) for trace in traces])
    return [rule.text for rule in rules if not {"Submit", "Close"}.issuperset(rule.activities)]


def test_an_optional_step_gets_its_nearest_prerequisite_and_nothing_that_follows_from_that():
    rules = optional(CLAIMS * 200)
    assert rules[:4] == [
        "Precedence[Approve, Request]",
        "Precedence[Request, Pay]",
        "Not Co-Existence[Approve, Reject]",
        "Response[Request, Pay]",
    ]
    assert {rule.partition("[")[0] for rule in rules[4:]} <= {"Absence2", "Not Succession"}
    assert "Absence2[Pay]" in rules


def test_a_rule_that_few_cases_test_is_not_mined():
    appeal = ["Submit", "Reject", "Appeal", "Close"]
    assert "Precedence[Reject, Appeal]" not in optional([appeal] * 29 + CLAIMS * 200)
    assert "Precedence[Reject, Appeal]" in optional([appeal] * 30 + CLAIMS * 200)


def test_where_later_cases_break_the_rules_of_earlier_ones_none_is_trusted():
    shortcut = ["Submit", "Request", "Pay", "Close"]
    assert "Precedence[Request, Pay]" in optional([shortcut] * 20 + CLAIMS * 200)
    assert optional(CLAIMS * 200 + [shortcut] * 20) == []


def test_one_stray_later_case_removes_only_the_rule_that_it_breaks():
    rules = optional([*CLAIMS * 200, ["Submit", "Request", "Pay", "Close"]])
    assert "Precedence[Request, Pay]" in rules and "Precedence[Approve, Request]" not in rules


@pytest.mark.parametrize("name", ["sepsis_3", "bpic2015_1"])
def test_later_desired_cases_keep_the_mined_rules(data, name):
    task = read_task(data / "paper" / name / "task.toml")
    train, test = (
        label_cases(task, read_log(task.log.model_copy(update={"path": path}), task.columns).traces()).cases
        for path in (task.log.path.with_name(f"{part}.csv.gz") for part in ("train", "test"))
    )
    book = RuleBook(mine_rules(train))
    assert np.mean([not book.report(each.trace).violated for each in test if not each.undesired]) >= 0.88
