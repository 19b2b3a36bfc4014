"""From a path to a table. The content tells the format, since exports are often misnamed."""

import gzip
import io
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

from app.errors import InvalidLog
from app.eventlog.formats.csv_file import read_csv
from app.eventlog.formats.parquet_file import read_parquet
from app.eventlog.formats.xlsx_file import read_xlsx
from app.eventlog.headers import expected, fold, plain
from app.eventlog.limits import check_bytes
from app.eventlog.table import Table
from app.eventlog.task import LogSource

GZIP, ZIP, PARQUET, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"
MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|log|html)")


def open_table(source: LogSource, attributes: Sequence[str] | None) -> Table:
    """The file's cells. A reader may leave out attributes other than those named (None names all)."""
    data, headers = _unpacked(source.path), expected(source)
    if not data or data.isspace():
        raise InvalidLog("it is empty")
    if data.startswith(PARQUET):
        return read_parquet(data)
    if data.startswith(ZIP):
        return read_xlsx(data, headers, source.sheet)
    if data.startswith(OLD_EXCEL):
        raise InvalidLog("it is an old or password-protected Excel file; save it as plain XLSX or CSV")
    if source.path.name.lower().endswith((".xes", ".xes.gz")) or MARKUP.match(data):
        from app.eventlog.formats.xes_file import read_xes

        return read_xes(data, None if attributes is None else headers | {fold(plain(a)) for a in attributes})
    return read_csv(data, headers, source.encoding)


def _unpacked(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        check_bytes(size, size)
        data = path.read_bytes()
        return _gunzipped(data) if data.startswith(GZIP) else data
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InvalidLog(f"the gzip file is damaged or cut short: {error}") from error
    except OSError as error:
        raise InvalidLog(error.strerror) from error


def _gunzipped(data: bytes) -> bytes:
    """Checked as it grows, so that a bomb is refused after its first megabytes."""
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with gzip.open(packed) as stream:
        while unpacked.write(stream.read(2**22)):
            check_bytes(unpacked.tell(), packed.tell())
    return unpacked.getvalue()
