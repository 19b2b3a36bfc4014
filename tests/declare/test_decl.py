import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.declare.conditions import NO_CONDITIONS
from app.declare.decl import MAX_RULES, parse_decl, read_decl, write_decl
from app.declare.rule import Rule
from app.declare.templates import TEMPLATES
from app.errors import InvalidRules
from tests.declare import ltlf

names = (
    st.text('ab ,[]|#":\\\n', max_size=6) | st.text(max_size=8) | st.sampled_from(["a", "b", "a, b", "b, a"])
)
rules = st.sampled_from([*ltlf.UNARY, *ltlf.BINARY]).flatmap(
    lambda template: st.builds(
        Rule,
        st.just(template),
        st.tuples(*[names] * TEMPLATES[template].arity),
        st.just("user"),
        st.just(NO_CONDITIONS),
    )
)


@settings(max_examples=300)
@given(st.lists(rules, max_size=5, unique=True))
def test_what_is_written_reads_back(written):
    assert parse_decl(write_decl(written)) == written


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["Response", "Init", "activity ", "bind ", *'[]|,:#"\\ \nab2', "\\ud800"]),
        max_size=14,
    )
)
def test_any_text_is_read_or_refused(pieces):
    with contextlib.suppress(InvalidRules):
        found = parse_decl("".join(pieces))
        assert all(len(rule.activities) == TEMPLATES[rule.template].arity for rule in found)
        assert parse_decl(write_decl(found).encode().decode()) == found


@pytest.mark.parametrize(
    ("text", "template", "activities"),
    [
        ("Chain Response[Check, Pay] | | |", "Chain Response", ("Check", "Pay")),
        ("  chainresponse [ Check,Pay ]||  # always", "Chain Response", ("Check", "Pay")),
        ("not_coexistence[a, b]", "Not Co-Existence", ("a", "b")),
        ("Absence 2[a]", "Absence2", ("a",)),
        ("Last[a]", "End", ("a",)),
        ("Participation[a] | |", "Existence", ("a",)),
        ("AtMostOne[a] | |", "Absence2", ("a",)),
        ("Uniqueness[a]", "Absence2", ("a",)),
        ("Exactly One[a]", "Exactly1", ("a",)),
        ("AtLeast2[a]", "Existence2", ("a",)),
        ("AtMost3[a]", "Absence4", ("a",)),
        ("Response[Check [manual], Pay [EUR]] | |", "Response", ("Check [manual]", "Pay [EUR]")),
        ("Response[Check, twice, Pay]\nactivity Check, twice", "Response", ("Check, twice", "Pay")),
        ('Response["Check, twice", Pay]', "Response", ("Check, twice", "Pay")),
        (
            "Init[Step: one]\nbind Step: one: amount\norg:group: A, B\nend: integer between 1 and 5",
            "Init",
            ("Step: one",),
        ),
    ],
)
def test_spellings(text, template, activities):
    assert parse_decl(text) == [Rule(template, activities)]


def test_the_logs_activities_settle_a_comma():
    assert parse_decl("Response[a, b, c]", {"b, c"})[0].activities == ("a", "b, c")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Bogus[a]", "unknown template 'Bogus'"),
        ("Absence0[a]", "unknown template"),
        ("Response[a]", "two activities"),
        ("Response[a, b, c]", "two activities"),
        ("Existence[a, 2]", "one activity"),
        ("Init[]", "one activity"),
        ("Response[a, b", "must end with ]"),
        ("Init[a] Init[b]", "one rule"),
        ("Response[a, b]; Init[c]", "one rule"),
        ("Response(a, b)", "expected a rule"),
        ("Response: a, b", "expected a rule"),
        ("Important: Response[a, b]", "unknown template"),
        ("<html>", "expected a rule"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(line, cause):
    with pytest.raises(InvalidRules, match=f"line 3: .*{cause}"):
        parse_decl(f"Init[a]\r\n\r\n{line}\r\n")


def test_too_many_rules_are_refused():
    with pytest.raises(InvalidRules, match="more than 20,000 rules"):
        parse_decl("Init[a]\n" * (MAX_RULES + 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    text = "# Regeln für Anträge\nInit[Antrag prüfen]\nResponse[Antrag prüfen, Gebühr erheben] | | |\n"
    (tmp_path / "rules.decl").write_text(text, encoding=encoding, newline=newline)
    assert read_decl(tmp_path / "rules.decl") == parse_decl(text)


def test_a_missing_or_binary_file_is_named(tmp_path):
    (tmp_path / "picture.decl").write_bytes(bytes(range(256)) * 4)
    for name in ("missing.decl", "picture.decl"):
        with pytest.raises(InvalidRules, match=name):
            read_decl(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "count"), [("sepsis_discovered", 172), ("sepsis_nodata_20_4", 99), ("sepsis_nodata_model", 55)]
)
def test_real_models_are_read_whole(data, name, count):
    path = data / "formats" / f"{name}.decl"
    written = {line.partition("]")[0] + "]" for line in path.read_text().splitlines() if "[" in line}
    assert {rule.text for rule in read_decl(path)} == written and len(written) == count


@pytest.mark.parametrize(
    ("name", "count"), [("sepsis_data_model", 13), ("sepsis_model1", 4), ("sepsis_tutorial", 1)]
)
def test_real_models_keep_their_conditions(data, name, count):
    rules = read_decl(data / "formats" / f"{name}.decl")
    assert sum(any(rule.conditions) for rule in rules) == count
    assert parse_decl(write_decl(rules)) == rules


def test_a_dialect_that_gives_activities_aliases_is_refused(data):
    with pytest.raises(InvalidRules, match=r"line \d+: a condition is not understood at 'B.Application"):
        read_decl(data / "formats" / "BusinessTrip_no_log.decl")
