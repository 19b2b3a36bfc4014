"""From a column of text to moments in UTC."""

import re
from typing import NamedTuple

import polars as pl

from app.errors import InvalidLog
from app.eventlog import dates
from app.eventlog.stamps import split_stamps, stamp_text
from app.eventlog.table import TextTable
from app.eventlog.task import LogSource

YEAR_FIRST = re.compile(r"\d{4}([-/])\d\d\1\d\d([T ])\d\d:\d\d:\d\d(?:\.(\d+))?(Z|[-+]\d\d:\d\d)?")
FIXED_FRACTIONS = {0: "", 3: ".%3f", 6: ".%6f", 9: ".%9f"}
MICROSECONDS = pl.Datetime("us")


class TimeScale(NamedTuple):
    """A way to write a moment as one number. The ranges span the years in which logs were kept."""

    low: float
    high: float
    microseconds: float
    zero: float = 0
    local: bool = False


SCALES = (
    TimeScale(32_874, 58_440, 86_400e6, zero=25_569, local=True),  # Excel's days
    *(TimeScale(6e8 * ticks, 1.99e9 * ticks, 1e6 / ticks) for ticks in (1, 1e3, 1e6, 1e9)),  # Unix time
)


def is_counted(text: pl.Series) -> bool:
    """Whether these values could be Excel's days or Unix time."""
    return _counted(text) is not None


def parse_moments(table: TextTable, columns: list[tuple[str, ...]], source: LogSource) -> list[pl.Series]:
    """Each column in UTC. They are read together, since one may settle the other's order of day and month."""
    texts = [stamp_text(table, headers) for headers in columns]
    direct = [_in_one_step(text, source.date_format) for text in texts]
    parts = {i: split_stamps(text) for i, text in enumerate(texts) if direct[i] is None}
    days = {i: part["day"].drop_nulls().unique(maintain_order=True) for i, part in parts.items()}
    options = {i: dates.readings(unique, source.date_format) for i, unique in days.items()}
    shared = [set(_best(readings)) for readings in options.values() if len(next(iter(readings.values())))]
    agreed = set.intersection(*shared) if shared else set()
    moments = []
    for i, (headers, text) in enumerate(zip(columns, texts, strict=True)):
        name, local = " + ".join(map(repr, headers)), direct[i]
        if local is None:
            best = _best(options[i])
            formats = [spelling for spelling in best if spelling in agreed] or best
            calendar = options[i][formats[0]]
            day = parts[i]["day"].replace_strict(days[i], calendar, default=None, return_dtype=pl.Date)
            local = parts[i].select(wall=pl.lit(day).cast(MICROSECONDS) + pl.col("clock"), offset="offset")
            _refuse_unread(table, name, text, local["wall"], source)
            _refuse_ambiguous(name, days[i], {spelling: options[i][spelling] for spelling in formats})
        moments.append(_in_utc(table, local, source.timezone.key))
    return moments


def _best(readings: dict[str, pl.Series]) -> list[str]:
    fewest = min(reading.null_count() for reading in readings.values())
    return [spelling for spelling, reading in readings.items() if reading.null_count() == fewest]


def _refuse_unread(table: TextTable, name: str, text: pl.Series, wall: pl.Series, source: LogSource) -> None:
    if source.date_format:
        fault = f"does not fit `date_format` {source.date_format!r}"
    elif wall.count():
        fault = "is not a date like the others in that column"
    else:
        fault = "is not a date; export full dates with numbered months, or set `date_format` in [log]"
    table.refuse(wall.is_null() & text.is_not_null(), lambda row: f"{text[row]!r} in {name} {fault}")


def _refuse_ambiguous(name: str, days: pl.Series, readings: dict[str, pl.Series]) -> None:
    (first, one), *others = readings.items()
    for second, other in others:
        if (one != other).any():
            row = (one != other).arg_true()[0]
            raise InvalidLog(
                f"the dates in {name} are ambiguous: {days[row]!r} could be {one[row]:%d %B %Y} or "
                f"{other[row]:%d %B %Y}. Set `date_format` in [log] to "
                f'"{dates.spelled_like(days[row], first)}" or "{dates.spelled_like(days[row], second)}"'
            )


def _in_one_step(text: pl.Series, date_format: str | None) -> pl.DataFrame | None:
    """The moments of a column that need not be split into days and clocks, which takes five times as long."""
    if date_format:
        return _stated(text, date_format)
    if first := YEAR_FIRST.fullmatch(str(text.first(ignore_nulls=True))):
        dash, gap, fraction, zone = first.groups(default="")
        seconds = f"%Y{dash}%m{dash}%d{gap}%H:%M:%S"
        # Stamps of a fixed width are read seven times as fast.
        if len(fraction) in FIXED_FRACTIONS and zone in ("", "Z"):
            moments = _stated(text, seconds + FIXED_FRACTIONS[len(fraction)] + zone)
            if moments is not None:
                return moments
        return _stated(text, f"{seconds}%.f{'%#z' if zone else ''}")
    return _counted(text)


def _counted(text: pl.Series) -> pl.DataFrame | None:
    """Moments written as numbers, where the whole column lies in the range of one kind."""
    if not text.drop_nulls().head(1).str.contains(r"^[\d.,]+$").any():
        return None
    numbers = text.str.replace(",", ".").cast(pl.Float64, strict=False)
    for scale in SCALES:
        if numbers.count() == text.count() and numbers.is_between(scale.low, scale.high).all():
            milliseconds = ((numbers - scale.zero) * (scale.microseconds / 1e3)).round().cast(pl.Int64)
            return _moments((milliseconds * 1_000).cast(MICROSECONDS), local=scale.local)
    return None


def _stated(text: pl.Series, date_format: str) -> pl.DataFrame | None:
    """Moments in exactly the task's format, if all are. Otherwise only its date part is held to."""
    pattern = re.sub(r"\.%f", "%.f", date_format).replace("%f", "%6f")
    try:
        moments = text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    except pl.exceptions.PolarsError as error:
        raise InvalidLog(f"`date_format` {date_format!r} is not usable: {error}") from error
    if moments.count() < text.count() or (moments.dt.year() < 1000).any():
        return None
    if "%Z" in pattern and not text.str.contains("UTC|GMT").all():
        raise InvalidLog("zone names are ambiguous: spell the name out in `date_format`, and set `timezone`")
    return _moments(moments.dt.replace_time_zone(None), local=not re.search(r"%[:#]*[zZs+]|Z$", pattern))


def _moments(wall: pl.Series, local: bool) -> pl.DataFrame:
    return wall.to_frame("wall").with_columns(offset=pl.lit(None if local else 0, pl.Int64))


def _in_utc(table: TextTable, moments: pl.DataFrame, zone: str) -> pl.Series:
    """A time that the clocks repeated or skipped takes the offset from before the change, as in Python."""
    wall, hour = pl.when(pl.col("offset").is_null()).then("wall"), pl.duration(hours=1)

    def placed(time: pl.Expr, ambiguous: str = "earliest") -> pl.Expr:
        zoned = time.dt.replace_time_zone(zone, ambiguous=pl.lit(ambiguous), non_existent="null")
        return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)

    if unsure := moments.select((wall.is_not_null() & placed(wall, "null").is_null()).sum()).item():
        table.notes.append(f"Times in an hour that the clocks of {zone} repeated or skipped: {unsure:,}.")
    stated = pl.col("wall") - pl.duration(minutes="offset")
    return moments.select(pl.coalesce(stated, placed(wall), placed(wall - hour) + hour)).to_series()
