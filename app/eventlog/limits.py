"""How large a log may be. A file past a limit is refused before it can fill the memory."""

from app.errors import InvalidLog

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 30_000_000  # a sheet is held whole, blank cells included
MAX_PACKING = 250  # real logs shrink at most 60-fold, a bomb 1,000-fold
ALWAYS_UNPACKED = 2**25


def check_bytes(unpacked: int, packed: int) -> None:
    if unpacked > min(MAX_BYTES, max(ALWAYS_UNPACKED, MAX_PACKING * packed)):
        raise InvalidLog(
            f"it is too large: the limit is {MAX_BYTES >> 30} GiB unpacked, "
            f"and {MAX_PACKING} times the size of a packed file"
        )


def check_shape(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    for count, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, max_cells, "cells"),
    ):
        if count > limit:
            raise InvalidLog(f"it is too large: it has {count:,} {unit}, and the limit is {limit:,}")
