"""Parquet and XLSX, whose cells have types of their own."""

import io
from datetime import date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars as pl
import pytest
import xlsxwriter

from app.eventlog.trace import Event, Trace
from tests.eventlog.samples import HEADER, ROWS, at, csv_text, times

TYPED = [(c, a, datetime.fromisoformat(t), r or None, float(n) if n else None) for c, a, t, r, n in ROWS]


def parquet(frame):
    content = io.BytesIO()
    frame.write_parquet(content)
    return content.getvalue()


def workbook(options=None, **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "m/d/yy h:mm", **(options or {})}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        parquet(pl.DataFrame(TYPED, HEADER, orient="row")),
        workbook(Log=[HEADER, *TYPED]),
        workbook(Log=[HEADER, *ROWS]),
        workbook({"date_1904": True}, Log=[HEADER, *TYPED]),
        workbook(About=[("Made by", "Ann")], Log=[("Loans",), (), HEADER, TYPED[0], (), *TYPED[1:]]),
    ],
    ids=["parquet", "xlsx", "xlsx of text", "xlsx from an old Mac", "xlsx with a title and a cover sheet"],
)
def test_they_read_as_the_csv_does(read, content):
    assert read(content, "Amount") == read(csv_text(), "Amount")


def test_parquet_types(read):
    frame = pl.DataFrame(
        {
            "case": [17.0],
            "activity": pl.Series(["A"], dtype=pl.Categorical),
            "timestamp": [datetime(2026, 3, 1, 10, tzinfo=ZoneInfo("Europe/Berlin"))],
            "Cost": [Decimal("1.250")],
            "Urgent": [True],
            "Tags": [["a"]],
        }
    )
    step = Event("A", at("09:00"), attributes={"Cost": 1.25, "Urgent": "true"})
    assert read(parquet(frame), "Cost", "Urgent", timezone="Asia/Tokyo") == [Trace((step,), "17")]


def test_a_date_cell_and_a_time_cell(read):
    header, row = ("case", "activity", "date", "time"), (4500000001, "A", date(2026, 3, 1), time(9, 10))
    for content in workbook(Log=[header, row]), parquet(pl.DataFrame([row], header, orient="row")):
        traces = read(content)
        assert (traces[0].case_id, times(traces)) == ("4500000001", [at("09:10")])


def test_two_sheets_of_events_must_be_chosen_between(read, refusal):
    content = workbook(March=[HEADER, *TYPED[:2]], April=[HEADER, TYPED[2]])
    assert "'March', 'April' could each be the log; set `sheet`" in refusal(content)
    assert [trace.case_id for trace in read(content, sheet="April")] == ["NA"]
    assert "no `sheet` 'May'" in refusal(content, sheet="May")


def test_a_fault_is_named_by_the_sheets_own_row(refusal):
    assert "row 5: the activity" in refusal(workbook(Log=[(), ("Loans",), HEADER, TYPED[0], ("8", None, 1)]))


def test_files_cut_short_are_refused(refusal):
    assert "not a readable XLSX" in refusal(workbook(Log=[HEADER, *TYPED])[:-200])
    assert "not readable Parquet" in refusal(parquet(pl.DataFrame(TYPED, HEADER, orient="row"))[:-50])
