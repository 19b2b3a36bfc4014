"""R writes every blank as NA. In a file from elsewhere, that may be a country or a code."""

import polars as pl

from app.eventlog.columns import Roles
from app.eventlog.headers import BUPAR_ORDER
from app.eventlog.table import TextTable


def blank_na(table: TextTable, roles: Roles) -> None:
    """Case ids and activities stay as they are."""
    frame, keep = table.frame, roles.case + roles.activity
    marked = [header for header in frame.columns if header not in keep and (frame[header] == "NA").any()]
    if marked and (BUPAR_ORDER in frame.columns or _stands_for_blanks(frame, roles, marked)):
        table.frame = frame.with_columns(pl.when(pl.col(marked) != "NA").then(pl.col(marked)))
        table.notes.append("NA was read as a blank, as R writes it.")


def _stands_for_blanks(frame: pl.DataFrame, roles: Roles, marked: list[str]) -> bool:
    """No cell is empty, and NA comes and goes within a case, in a column with no such code as DE."""
    if any(frame.null_count().row(0)):
        return False
    return any(
        frame.select(((pl.col(header) == "NA").n_unique().over(roles.case) > 1).any()).item()
        for header in marked
        if frame[header].unique().cast(pl.String).str.contains("^[A-Z]{2}$").sum() == 1
    )
