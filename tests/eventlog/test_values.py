import pytest

from tests.eventlog.samples import csv_text


def column(*cells, delimiter=","):
    return csv_text([("case", "activity", "x"), *(("1", "A", cell) for cell in cells)], delimiter=delimiter)


def values(traces):
    return [event.attributes.get("x") for event in traces[0].events]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1,234.5", "7", "1e3", "+.5"), [1234.5, 7, 1000, 0.5]),
        (("1.234,5", "7", "0,25"), [1234.5, 7, 0.25]),
        (("1 234,5", "1'000"), [1234.5, 1000]),
        (("€ 12.50", "€7"), [12.5, 7]),
        (("(12.5)", "3-", "\u22124"), [-12.5, -3, -4]),
        (("5", "NA", "n/a", "NULL", "-", "#DIV/0!", "inf", "\\N", ""), [5, *[None] * 8]),
        (("TRUE", "false", "NA"), ["true", "false", None]),
        (("DE", "NA", "None"), ["DE", "NA", "None"]),
        (("007", "7"), ["007", "7"]),
        (("12345678901234567", "1"), ["12345678901234567", "1"]),
        (("$5", "€5"), ["$5", "€5"]),
    ],
)
@pytest.mark.parametrize("delimiter", ",;")
def test_cells_become_numbers_or_categories(read, cells, expected, delimiter):
    assert values(read(column(*cells, delimiter=delimiter), "x")) == expected


def test_a_mark_that_could_mean_thousands_needs_the_task(read, refusal):
    content = column("1.200", "35", delimiter=";")
    assert "row 2: '1.200' in 'x' is ambiguous" in refusal(content, "x")
    assert values(read(content, "x", decimal=",")) == [1200, 35]
    assert values(read(content, "x", decimal=".")) == [1.2, 35]


def test_one_word_among_numbers_does_not_turn_them_into_categories(read, refusal):
    content = column(*range(1, 10), "about 5")
    assert "row 11: 'about 5' in 'x' is not a number" in refusal(content, "x")
    assert values(read(content, "x", text_columns="x"))[-2:] == ["9", "about 5"]


def test_a_fault_in_an_unused_column_stops_nothing(read):
    assert len(read(column(*range(1, 10), "about 5"))[0].events) == 10
