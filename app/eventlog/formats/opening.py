"""From a path to a table. The content tells the format, since exports are often misnamed."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from app.errors import InvalidLog
from app.eventlog.formats.csv_file import read_csv
from app.eventlog.formats.formulas import ARM, unescaped
from app.eventlog.formats.parquet_file import read_parquet
from app.eventlog.formats.xlsx_file import read_xlsx
from app.eventlog.headers import OBJECT_CENTRIC, expected, fold, plain
from app.eventlog.limits import check_bytes
from app.eventlog.table import TextTable, compact
from app.eventlog.task import LogSource

GZIP, ZIP, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"PAR1"
# By how a file begins.
UNREADABLE = {
    rb"\xd0\xcf\x11\xe0": "it is an old or password-protected Excel file; save it as plain XLSX or CSV",
    rb"SQLite format 3\0": "it is a SQLite database; export its table of events as CSV, one case to an event",
    rb'\s*\{\s*"(ocel:|objectTypes|eventTypes)': OBJECT_CENTRIC,
    rb'\s*(\[\s*)?\{\s*"': "it is JSON; export the events as CSV, one to a row",
    rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd": "it is not gzip or ZIP; unpack it first",
}
NO_CONTENT = re.compile(r"/$|^__MACOSX/|(^|/)\.DS_Store$")
MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|log|html)")


def open_table(source: LogSource, attributes: Sequence[str] | None) -> TextTable:
    """The file's cells. A reader may leave out attributes other than those named (None names all)."""
    data, headers = _unpacked(source.path), expected(source)
    if not data or data.isspace():
        raise InvalidLog("it is empty")
    if data.startswith(PARQUET):
        return read_parquet(data)
    if data.startswith(ZIP):
        return read_xlsx(data, headers, source.sheet)
    for beginning, refusal in UNREADABLE.items():
        if re.match(beginning, data):
            raise InvalidLog(refusal)
    if source.path.name.lower().endswith((".xes", ".xes.gz")) or MARKUP.match(data):
        from app.eventlog.formats.xes_file import read_xes

        return read_xes(data, None if attributes is None else headers | {fold(plain(a)) for a in attributes})
    table = read_csv(data, headers, source.encoding)
    if ARM in table.frame.columns:
        table.frame = compact(table.frame.lazy().select(unescaped(pl.all().cast(pl.String))))
    return table


def _unpacked(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_bytes(size, size)
        data = path.read_bytes()
        data = _unzipped(data) if data.startswith(ZIP) else data
        return _gunzipped(data) if data.startswith(GZIP) else data
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InvalidLog(f"the gzip file is damaged or cut short: {error}") from error
    except OSError as error:
        raise InvalidLog(error.strerror) from error


def _unzipped(data: bytes) -> bytes:
    """The one file in an archive. A workbook is a ZIP archive too, and stays as it is."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if any(name.startswith(("xl/", "META-INF/")) for name in archive.namelist()):
                return data
            files = [file for file in archive.infolist() if not NO_CONTENT.search(file.filename)]
            if len(files) != 1:
                raise InvalidLog(f"it is a ZIP archive of {len(files):,} files; unpack it, and name the log")
            check_bytes(files[0].file_size, len(data))
            with archive.open(files[0]) as stream:
                return stream.read(files[0].file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidLog(f"it is not a readable XLSX workbook or ZIP archive: {error}") from error


def _gunzipped(data: bytes) -> bytes:
    """Checked as it grows, so that a bomb is refused after its first megabytes."""
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with gzip.open(packed) as stream:
        while unpacked.write(stream.read(2**22)):
            check_bytes(unpacked.tell(), packed.tell())
    return unpacked.getvalue()
