"""A timestamp as text: joined from its columns, and split into a day, a time of day and an offset."""

import polars as pl

from app.errors import InvalidLog
from app.eventlog import dates
from app.eventlog.table import TextTable

CLOCK = (
    r"(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,:](?<fraction>\d{1,9}))?)?"
    r"\s?(?<half>[AaPp]\.?[Mm]\.?)?"
    r"\s?(?<utc>Z|UTC|GMT)?(?:(?<sign>[-+])(?<zone_hour>\d\d?):?(?<zone_minute>\d\d)?)?(?: UTC|\[[\w/+-]+\])?"
).replace(r"\d", "[0-9]")
CLOCK_ONLY = rf"^(?:{CLOCK}|[0-9]{{1,6}})$"
EXCEL_DAY_ZERO = r"^(1899-12-3[01]|1904-01-01) "  # a time without a date, as a workbook stores it
RESPELT = {
    r"^((?:19|20)\d{6})[T ]?(\d\d)(\d\d)(\d\d)": "$1 $2:$3:$4",
    r"^(\d+[-/]\w+[-/]\d+)[- ](\d\d?)\.(\d\d)\.(\d\d)": "$1 $2:$3:$4",  # Oracle and DB2
    r"^(\d\d\pL{3}\d+):": "$1 ",  # SAS
    r"^\pL{3} (\pL{3} \d\d?) (\d\d:.+) (\d{4})$": "$1 $3 $2",  # Java
}
# Dates and times of day by their shape alone, in any language.
DATE_SHAPES = (
    r"\b\d\d?\D{1,16}(19|20)\d\d(\D|$)",  # 15. März 2024
    r"\b(19|20)\d\d\D{1,16}\d\d?(\D|$)",  # 2024. március 15.
    r"^\d\d?[-/. ]*\pL{3,}[-/. ]*\d\d\b",  # 15-MAI-24
)
BARE_CLOCK = r"^([01]?\d|2[0-4])([0-5]\d[0-5]\d|\.[0-5]\d\.[0-5]\d| ?h ?[0-5]\d)$"  # 140000, 14.00.00, 14h00
NO_TIME = ["NULL", "null", "\\N", "NA", "N/A", "NaT", "nan", "NaN", "-", "00000000", "00.00.0000"]


def stamp_text(table: TextTable, headers: tuple[str, ...]) -> pl.Series:
    """One column's text, or a date column joined to a time column."""
    day = table.text(headers[0]).replace(NO_TIME, None)
    if len(headers) == 1:
        return day
    clock = table.text(headers[1]).str.replace(EXCEL_DAY_ZERO, "")
    packed = clock.str.zfill(6).str.replace(r"^(\d\d)(\d\d)(\d\d)$", "$1:$2:$3")  # SAP's 91000 is 09:10:00
    clock = packed.zip_with(clock.str.contains(r"^\d{1,6}$").fill_null(False), clock)
    if clock.count() and not _has_seconds(table.text(headers[1])):
        raise InvalidLog(
            f"{headers[1]!r} could be hours and minutes or minutes and seconds; write it as 09:10"
        )
    return day.str.replace(r"[T ]00:00(:00(\.0+)?)?$", "") + " " + clock


def _has_seconds(clock: pl.Series) -> bool:
    return not clock.str.contains(r"^\d{1,4}$").all() or bool(clock.str.contains("^0+$").all())


def split_stamps(text: pl.Series) -> pl.DataFrame:
    """The day as text, the time of day (null where impossible) and the offset from UTC in minutes."""
    for spelling, usual in RESPELT.items():
        if text.str.contains(spelling).any():
            text = text.str.replace(spelling, usual)
    stamp = pl.col("stamp")
    clock = stamp.str.extract(r"[T\s_]([0-9][0-9]?:[0-9][0-9].*)$")
    day = stamp.str.head(stamp.str.len_chars().cast(pl.Int64) - clock.str.len_chars().fill_null(0))
    parts = text.to_frame("stamp").lazy().select(day=day.str.strip_chars_end("T _,\u00a0"), text=clock)
    parts = parts.with_columns(pl.col("text").str.extract_groups(f"^{CLOCK}$").struct.unnest())
    hour, minute, second, zone_hour, zone_minute = (
        pl.col(name).cast(pl.Int64).fill_null(0)
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    half = pl.col("half").str.head(1).str.to_lowercase()
    possible = (hour < pl.when(half.is_null()).then(24).otherwise(13)) & (minute < 60) & (second <= 60)
    possible |= (hour == 24) & (minute + second == 0) & half.is_null()  # SAP's end of the day
    readable = pl.col("text").is_null() | (pl.col("hour").is_not_null() & possible & (zone_hour < 15))
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    fraction = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    elapsed = ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction
    offset = (zone_hour * 60 + zone_minute) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    return parts.select(
        "day",
        clock=pl.when(readable).then(elapsed).cast(pl.Duration("us")),
        offset=pl.when(pl.col("sign").is_not_null() | pl.col("utc").is_not_null()).then(offset),
    ).collect(engine="streaming")


def is_clock(text: pl.Series) -> bool:
    return _mostly(text.str.replace(EXCEL_DAY_ZERO, "").str.contains(CLOCK_ONLY))


def looks_like_clock(text: pl.Series) -> bool:
    """Whether these could be times of day, even in a spelling that cannot be read."""
    if text.str.contains(":").any():
        return is_clock(text)
    text = text.replace(NO_TIME, None)
    if text.str.contains(r"^\d{4}$").all() and text.str.starts_with("0").any():  # 0910
        text = text + "00"
    # Stored as numbers, the times before one o'clock have four digits or fewer.
    return (text.str.len_chars() > 4).any() and text.str.zfill(5).str.contains(BARE_CLOCK).all()


def looks_like_date(text: pl.Series) -> bool:
    """Whether most of these could be dates, even in a spelling that cannot be read."""
    has_clock_and_year = text.str.contains(r"\d:\d\d") & text.str.contains(r"(19|20)\d\d")
    return _mostly(has_clock_and_year | text.str.contains("|".join(DATE_SHAPES))) or is_dated(text)


def is_dated(text: pl.Series) -> bool:
    """Whether most of these few values are dates, in whatever spelling."""
    days = split_stamps(text)["day"].drop_nulls()
    return any(_mostly(reading.is_not_null()) for reading in dates.readings(days, None).values())


def _mostly(hits: pl.Series) -> bool:
    return hits.sum() > hits.count() / 2
