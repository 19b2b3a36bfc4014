import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.declare.conditions import MAX_NESTING, parse_expression
from app.declare.decl import MAX_COMPARISONS, parse_decl, write_decl
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.declare.stored import STORED_RULES
from app.errors import InvalidRules
from app.eventlog.reading import read_log
from app.eventlog.task import Task
from app.eventlog.trace import Event, Trace
from app.labels.checks import checked_cases
from tests.declare import mp_declare


def meets(condition, **values):
    book = RuleBook(parse_decl(f"Existence[a] |{condition} |"))
    return book.report(Trace((Event("a", attributes=values),), finished=True)).conforms


@pytest.mark.parametrize(
    ("condition", "value", "expected"),
    [
        ("A.x is senior clerk", "senior clerk", True),
        ("A.x is notary", "notary", True),
        ("A.x is not order desk", "order desk", False),
        ("A.x is in progress", "in progress", True),
        ("A.x is ?", "?", True),
        ("A.x is C#", "C#", True),
        ("A.x is room #5 # a comment", "room #5", True),
        ('A.x is "R and D | (east) # 1]"', "R and D | (east) # 1]", True),
        ("A.x is true", True, True),
        ("A.x = False", "false", True),
        ("A.x is 5", 5.0, True),
        ("A.x == 5.0", "5", True),
        ("A.x is 007", 7.0, False),
        ("A.x is 12345678901234567890", "12345678901234567891", False),
        ("A.x<=0.8", 0.8, True),
        ("A.x > -1e3", "-5", True),
        ("A.x > 5", "many", False),
        ("A.x in (gold,silver plus, 3)", "silver plus", True),
        ("A.x not in (gold, silver)", "gold", False),
        ('A."x" is 1 or A.x is 2 and A.x is 3', 1.0, True),
        ("(A.x is 1 or A.x is 2) and A.x is 3", 1.0, False),
        ("A.case:x is 1", 1.0, True),
        ("A.concept:name is a", 1.0, True),
        ("A.missing is not 1", 1.0, False),
        ("A.missing not in (1, 2)", 1.0, False),
        ("not A.missing is 1", 1.0, True),
    ],
)
def test_what_a_condition_means(condition, value, expected):
    assert meets(condition, x=value) is expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Response[a, b] |amount > 5| |", "not understood at 'amount > 5'"),
        ("Response[a, b] |A.x >| |", "not understood at its end"),
        ("Response[a, b] |A.x is 1 A.y is 2| |", "not understood at 'A.y is 2'"),
        ("Response[a, b] | |T.x > A.x * 2|", "not understood at '. 2'"),
        ("Response[a, b] | |T.x = 1 + 2|", "not understood"),
        ("Response[a, b] | |T.x is B.x|", "not understood"),
        ("Response[a, b] |len(A.x) > 1| |", "not understood"),
        ("Response[a, b] |A.x > high| |", "compares numbers"),
        ("Response[a, b] |same x| |", "activation .A.. alone"),
        ("Response[a, b] | | |3,d", "time condition"),
        ("Response[a, b] | | |5,3,d", "time condition"),
        ("Response[a, b] | | |0,3,w", "time condition"),
        ("Response[a, b] | | | |0,3,d", "at most three"),
        ("Choice[a, b] | |T.x > 1|", "has no target"),
        ("Existence[a] |A.x in [1]|", "not understood"),
        (f"Existence[a] |{'not ' * (MAX_NESTING + 1)}A.x > 1|", "at most 20 deep"),
        (f"Existence[a] |{'not ' * 490}A.x > 1|", "at most 20 deep"),
        (f"Existence[a] |{'A.x > 1 or ' * 200}A.x > 1|", "at most 2,000 characters"),
    ],
    ids=lambda text: text[:45],
)
def test_a_bad_condition_is_refused_by_its_line(line, cause):
    with pytest.raises(InvalidRules, match=f"line 2: .*{cause}"):
        parse_decl(f"Init[a]\n{line}")


def test_the_limits_themselves_are_allowed():
    assert meets(f"{'not ' * MAX_NESTING}{'(' * 900}A.x > 1{')' * 900}", x=2.0)
    full = "Response[a, b] |A.x > 1| |0,1,d\n" * (MAX_COMPARISONS // 2)
    assert len(parse_decl(full)) == 1
    with pytest.raises(InvalidRules, match=r"line 1001: .* more than 2,000 comparisons"):
        parse_decl(f"{full}Init[a] |A.x > 1|")


@settings(max_examples=60)
@given(mp_declare.conditions("A"), mp_declare.conditions("AT"), st.sampled_from(["", "0,3,d", "1.5, 2, H"]))
def test_conditions_survive_export_and_storage(activation, target, window):
    rules = parse_decl(
        f"Response[a, b]|{activation.text}|{target.text}|{window}\nEnd[a]|{activation.text}|{window}"
    )
    assert [rule.conditions for rule in rules] == [
        (activation.text, target.text, window),
        (activation.text, "", window),
    ]
    assert parse_decl(write_decl(rules)) == parse_decl("\n".join(rule.text for rule in rules)) == rules
    assert STORED_RULES.validate_json(STORED_RULES.dump_json(rules)) == rules


def test_rules_stored_without_conditions_load():
    assert STORED_RULES.validate_json('[["Init", ["a"], "process"]]') == [Rule("Init", ("a",), "process")]


PIECES = ["A.x", "T.x", "is", "not", "in", "and", "or", "same", "0,1,d", '"\\ud800"', *'()|,"#]\\<=1a{']


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=6),
    st.sampled_from(["", "A.x is ", "|T.x "]),
)
def test_any_condition_is_read_or_refused(pieces, start):
    with contextlib.suppress(InvalidRules):
        parse_expression("".join(pieces))
    try:
        rules = parse_decl(f"Response[a, b] |{start}{' '.join(pieces)}")
    except InvalidRules as error:
        assert str(error).startswith("line ")
    else:
        assert parse_decl(write_decl(rules)) == rules
        assert rules[0].sentence.encode().startswith("After “a”".encode())


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        (
            "Response[Order, Ship] |A.amount > 100 | |0,3,d",
            "After “Order” (where amount is over 100), “Ship” (within 3 days of “Order”) must follow.",
        ),
        (
            "Precedence[Approve, Pay] |A.tier in (gold, silver) |different resource |",
            "“Pay” (where tier is one of “gold”, “silver”) may only happen after “Approve” "
            "(where resource is not the resource of “Pay”).",
        ),
        (
            "Absence[Call] |A.x is 1 and (A.y <= 2 or A.y is {a}) |0.5,1,h",
            "“Call” (where x is 1 and [y is at most 2 or y is “{a}”], 0.5 to 1 hour from the case's start) "
            "must not happen.",
        ),
    ],
)
def test_the_sentence_holds_the_conditions(line, sentence):
    assert parse_decl(line)[0].sentence == sentence


def test_training_notes_an_attribute_that_the_log_lacks(tmp_path):
    rows = "".join(f"{case},{step},7,blue\n" for case in range(60) for step in ("ab", "ax")[case % 2])
    (tmp_path / "log.csv").write_text(f"case,activity,Amount,case:Team\n{rows}")
    (tmp_path / "rules.decl").write_text(
        "Response[a, b] |A.Amout > 5 and A.Amount > 1 and A.Team is blue |different resource |"
    )
    task = Task(
        name="t",
        log={"path": tmp_path / "log.csv"},
        outcome={"activity": "x"},
        actions={"rules": tmp_path / "rules.decl"},
    )
    notes = [note for note in checked_cases(task, read_log(task.log)).notes if "actions.rules" in note]
    assert notes == [
        "A condition in actions.rules reads 'Amout', which is no column of the log. Did you mean 'Amount'?"
    ]
