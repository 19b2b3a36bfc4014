import gzip
import io
import zipfile

import polars as pl
import pytest
import xlsxwriter

from app.errors import InvalidLog
from app.eventlog import limits
from app.eventlog.reading import read_log
from app.eventlog.task import LogSource

MEGABYTE_OF_ROWS = b"1,A\n" * 2**18


def test_a_gzip_bomb_is_refused(refusal):
    bomb = gzip.compress(b"case,activity\n") + gzip.compress(MEGABYTE_OF_ROWS) * 100
    assert "250 times the size of a packed file" in refusal(bomb)


def test_a_zip_bomb_is_refused(refusal):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", MEGABYTE_OF_ROWS * 40)
    assert "too large" in refusal(content.getvalue())


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "log.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InvalidLog, match="the limit is 1 GiB"):
        read_log(LogSource(path=tmp_path / "log.csv"))


def test_too_many_columns(refusal):
    assert "the limit is 2,000" in refusal("case,activity" + ",x" * limits.MAX_COLUMNS + "\n1,A\n")


def test_a_small_parquet_file_of_too_many_rows(refusal):
    content = io.BytesIO()
    pl.select(case=pl.repeat(True, limits.MAX_ROWS + 1)).write_parquet(content)
    assert "20,000,001 rows" in refusal(content.getvalue())


def test_a_sheet_with_one_far_cell(refusal):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "case")
        sheet.write("ZZ1000000", "x")
    assert "cells, and the limit is" in refusal(content.getvalue())
