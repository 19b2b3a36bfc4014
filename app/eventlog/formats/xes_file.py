"""XES, through pm4py. pm4py is under the AGPL and slow to import, so no other module loads it."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import Any

import polars as pl
from lxml import etree
from pm4py.objects.log.importer.xes.variants import iterparse

from app.errors import InvalidLog
from app.eventlog.headers import OBJECT_CENTRIC, fold, plain
from app.eventlog.limits import check_shape
from app.eventlog.table import TextTable, compact

CASE = "case:concept:name"
LIFECYCLE = ("lifecycle:transition", "lifecycle:state")
TRACES_AT_ONCE = 500
SAFE: dict[str, Any] = {"resolve_entities": False, "load_dtd": False, "no_network": True}

Step = tuple[str, Any]


def read_xes(data: bytes, wanted: frozenset[str] | None) -> TextTable:
    """One row an event. Only dates and the `wanted` attributes (folded; None for all) are kept."""
    passed_over: list[str] = []

    @cache
    def is_wanted(key: str) -> bool:
        if wanted is None or fold(plain(key)) in wanted:
            return True
        passed_over.append(key)
        return False

    try:
        _check_root(data)
        table = _table(_traces(data, is_wanted), _default_lifecycle(data))
        return replace(table, passed_over=passed_over)
    except SyntaxError as error:
        raise InvalidLog(f"it is not whole, well-formed XES: {error.msg}") from error


def _check_root(data: bytes) -> None:
    """A DOCTYPE can define entities that expand without bound, so the parser is stopped at the root."""
    parser = etree.XMLPullParser(events=("start",), **SAFE)
    for offset in range(0, len(data), 16):
        parser.feed(data[offset : offset + 16])
        for _, root in parser.read_events():
            if (name := etree.QName(root).localname) != "log":
                raise InvalidLog(f"it is not XES: it starts with <{name}>, not <log>")
            if root.getroottree().docinfo.doctype:
                raise InvalidLog("it has a DOCTYPE, which XES does not use and which is unsafe to read")
            return


def _default_lifecycle(data: bytes) -> dict[str, str]:
    """The other <global> values are placeholders, such as UNKNOWN or the year 1970."""
    defaults = {}
    for _, element in etree.iterparse(io.BytesIO(data), events=("start",), **SAFE):
        if etree.QName(element).localname == "trace":
            break
        if element.get("key") in LIFECYCLE and etree.QName(element.getparent()).localname == "global":
            defaults[element.get("key")] = element.get("value")
    return defaults


def _traces(data: bytes, is_wanted: Callable[[str], bool]) -> Iterator[list[Any]]:
    """pm4py's traces, a batch at a time, since its objects take ten times the memory of columns."""
    parsed = etree.iterparse(io.BytesIO(data), tag="{*}trace", remove_comments=True, remove_pis=True, **SAFE)
    while True:
        steps = chain.from_iterable(_steps(trace, is_wanted) for _, trace in islice(parsed, TRACES_AT_ONCE))
        context = chain([("start", etree.Element("log"))], steps)
        batch = list(iterparse.import_from_context(context, 0, {"show_progress_bar": False}))
        if not batch:
            break
        yield batch
    if parsed.root.find("{*}objects") is not None:
        raise InvalidLog(OBJECT_CENTRIC)
    if parsed.root.find(".//{*}event") is not None:
        raise InvalidLog("it has events outside any <trace>")


def _steps(element: Any, is_wanted: Callable[[str], bool]) -> Iterator[Step]:
    """Show pm4py each value as text: it would drop a bad date or number, and take local times for UTC."""
    yield "start", element
    for child in list(element):
        key = child.get("key")
        if key is None:
            if child.tag.endswith("event"):
                yield from _steps(child, is_wanted)
        elif is_wanted(key) or child.tag.endswith("date"):
            child.tag = "string"
            if len(child):
                del child[:]  # nested attributes describe the attribute, not the event
            yield "start", child
    yield "end", element


def _table(batches: Iterable[list[Any]], defaults: dict[str, str]) -> TextTable:
    frames, names, empty, events = [pl.DataFrame(schema={CASE: pl.String})], Counter[str](), 0, 0
    keys: dict[str, None] = {}
    for number, batch in enumerate(batches):
        rows: list[dict[str, str]] = []
        for position, trace in enumerate(batch, number * TRACES_AT_ONCE + 1):
            shared = {f"case:{key}": value for key, value in trace.attributes.items()}
            name = shared.get(CASE) or f"trace {position}"
            names[name] += 1
            shared[CASE] = name if names[name] == 1 else f"{name} (trace {position})"
            rows += (dict(event.items()) | shared for event in trace)
            empty += not len(trace)
        keys |= dict.fromkeys(chain.from_iterable(rows))
        check_shape(events := events + len(rows), len(keys))
        frames.append(pl.DataFrame(rows, dict.fromkeys(keys, pl.String)))
    filled = (pl.col(key).fill_null(pl.lit(value)) for key, value in defaults.items() if key in keys)
    frame = compact(pl.concat(frames, how="diagonal").lazy().with_columns(filled))

    def locate(row: int) -> str:
        case = frame[CASE][row]
        return f"event {(frame[CASE][: row + 1] == case).sum()} of case {case!r}"

    table = TextTable(frame, locate)
    if empty:
        table.notes.append(f"Traces without events were left out: {empty:,}.")
    if repeats := names.total() - len(names):
        table.notes.append(f"Traces that repeat an earlier one's name were kept apart: {repeats:,}.")
    return table
