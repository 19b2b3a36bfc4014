import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import InvalidLog
from app.eventlog.trace import Event, Trace
from tests.eventlog.samples import HEADER, ROWS, at, csv_text

CLEAN = csv_text()
TITLE, FIRST, SECOND, THIRD = CLEAN.splitlines(keepends=True)
TRACES = [
    Trace(
        (
            Event("Prüfung, zweite", at("2026-03-13 09:10"), None, "Zoë", {"Amount": 1200.5}),
            Event('Cut 5" pipe; file it', at("2026-03-14 17:00:05")),
        ),
        "007",
    ),
    Trace((Event("Pay", at("2026-04-02"), None, "112", {"Amount": -3.0}),), "NA"),
]
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": csv_text(delimiter=";").replace("1200.5", "1.200,50"),
    "tabs": csv_text(delimiter="\t"),
    "bars": csv_text(delimiter="|"),
    "all quoted": csv_text(quoting=csv.QUOTE_ALL),
    "CRLF": csv_text(lineterminator="\r\n"),
    "CR": csv_text(lineterminator="\r"),
    "no last newline": CLEAN.rstrip(),
    "a separator after each row": csv_text([(*row, "") for row in (HEADER, *ROWS)]),
    "spaces after separators": csv_text(delimiter="\x1f", quoting=csv.QUOTE_ALL).replace("\x1f", ", "),
    "padded cells": csv_text([[f"{cell}\u00a0 " for cell in row] for row in (HEADER, *ROWS)]),
    "a title": "Loans, by month\nExported 2026-05-01\n\n" + CLEAN,
    "Excel's sep line": "sep=;\n" + csv_text(delimiter=";"),
    "empty rows": "\n" + TITLE + "\n" + FIRST + ",,,,\n" + SECOND + THIRD + "\n\n",
    "two exports joined": TITLE + FIRST + TITLE + SECOND + THIRD,
    "a comment and a rule": TITLE + "---,---,---,---,---\n" + FIRST + "# checked\n" + SECOND + THIRD,
    "capitals": TITLE.upper() + FIRST + SECOND + THIRD,
    "columns reversed": csv_text([row[::-1] for row in (HEADER, *ROWS)]),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "gzip": gzip.compress(CLEAN.encode()),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")},
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, form):
    assert read(SAVED[form], "Amount") == TRACES


@pytest.mark.parametrize("name", ["斥惊戒匠斥惊戒匠", "Отказ", "✅ ½ ¶§", "Ã"])
def test_utf8_is_never_taken_for_a_code_page(read, name):
    assert read(f"case,activity\n1,{name}\n1,Prüfung\n")[0].activities == (name, "Prüfung")


def test_another_code_page_must_be_named(read, refusal):
    content = "case,activity\n1,Регистрация\n1,Проверка документов\n".encode("cp1251")
    assert "`encoding`" in refusal(content)
    assert read(content, encoding="windows-1251")[0].activities == ("Регистрация", "Проверка документов")
    assert "klingon" in refusal(content, encoding="klingon")


def test_inch_marks_in_unquoted_cells_swallow_no_rows(read):
    (trace,) = read('case,activity\n1,Cut 5" pipe\n1,Weld\n1,Cut 6" pipe\n')
    assert trace.activities == ('Cut 5" pipe', "Weld", 'Cut 6" pipe')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (TITLE, "no events"),
        ("just some prose\n", "no header"),
        (TITLE + FIRST + "8,,2026-03-15 09:00:00,,\n", "row 3: the activity ('Activity') is empty"),
        ("Loans\n\n" + TITLE + "\n" + ",Pay,2026-03-15 09:00:00,,\n", "row 5: the case ('Case ID') is empty"),
        (CLEAN + "Total,,,,1197.5\n", "row 5: the activity"),
        (CLEAN + "8,Pay, twice,2026-03-15 09:00:00,Ann,3\n", "row 5: it has 6 fields"),
        (CLEAN + '8,"Pay,2026-03-15 09:00:00,Ann,3\n8,End,2026-03-16 09:00:00,Ann,3\n', "stray quote"),
        (CLEAN + "8,Pay,2026-03-1", "cut short"),
        (CLEAN + "8,P\0y,2026-03-15 09:00:00,,\n", "line 5 holds a NUL"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old or password-protected Excel"),
    ],
    ids=lambda value: value[-25:] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(refusal, content, cause):
    assert cause in refusal(content)


WORDS = st.text('ab ,;|\t"\n#-é中', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@settings(max_examples=40)
@given(st.lists(WORDS, min_size=1, max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_any_text_that_csv_can_hold_reads_back(read, words, separator, newline):
    rows = [("case", "activity"), *(("1", word) for word in words)]
    assert read(csv_text(rows, delimiter=separator, lineterminator=newline))[0].activities == tuple(words)


@settings(max_examples=60)
@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=3) | st.sampled_from([b'"', b"\n"]))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, where, lost, junk):
    content = CLEAN.encode()
    try:
        assert read(content[:where] + junk + content[where + lost :], "Amount")
    except InvalidLog as error:
        assert "log.csv" in str(error)
