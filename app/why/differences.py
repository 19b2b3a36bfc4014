"""The ways in which a trace differs from the usual case. They can be undone in any order, to one result."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from app.declare.rule import quoted
from app.eventlog.trace import Event, Trace, Value, as_text
from app.formatting import in_words
from app.networks.encoding import Encoding
from app.networks.steps import as_number
from app.why.usual_case import UsualCase


class Difference(NamedTuple):
    feature: str
    value: Value
    fact: str
    """The difference, as a clause."""
    undo: Callable[[Trace], Trace]


def unusual_attributes(trace: Trace, usual: UsualCase, encoding: Encoding) -> Iterator[Difference]:
    for name, given in trace.latest_attributes.items():
        if name in encoding.attribute_columns or name == encoding.outcome.limit_column:
            value = as_number(name, given) if name in encoding.numbers else as_text(given)
            if value != (other := usual.attributes.get(name)):
                fact = f"{name} is {_shown(value)}" + ("" if other is None else f" (usually {_shown(other)})")
                yield Difference(name, value, fact, partial(_with_attribute, name, other))


def extra_steps(trace: Trace, usual: UsualCase, encoding: Encoding, most: int) -> Iterator[Difference]:
    """One for each activity. Past `most`, the activities that came first share one."""
    counts, first = Counter(trace.activities), trace.activities[0]
    kept = {name: max(usual.steps.get(name, 0), int(name == first)) for name in counts}
    extra = [name for name in counts if counts[name] > kept[name] and name in encoding.activity_ids]
    shared = extra[: len(extra) - most + 1] if len(extra) > most else []
    if shared:
        undo = partial(_without_steps, {name: kept[name] for name in shared})
        yield Difference("earlier steps", len(shared), f"{len(shared)} other activities came earlier", undo)
    for name in extra[len(shared) :]:
        fact = f"{quoted(name)} happened" + ("" if counts[name] == 1 else f" {counts[name]} times")
        yield Difference(name, counts[name], fact, partial(_without_steps, {name: kept[name]}))


def resources(trace: Trace, encoding: Encoding) -> Iterator[Difference]:
    known = [
        each.resource for each in trace.events if each.resource and each.resource in encoding.resource_tokens
    ]
    if known:
        others = len(set(known)) - 1
        fact = f"{quoted(known[-1])}{f' and {others} more' if others else ''} worked on it"
        yield Difference("resources", known[-1], fact, _without_resources)


def times(trace: Trace, encoding: Encoding) -> Iterator[Difference]:
    """The pace of the steps so far, and the silence since the last."""
    first, last = trace.events[0].timestamp, trace.events[-1].timestamp
    if not encoding.timed or first is None or last is None:
        return
    usual = _usual_times(trace, encoding)
    left = _time_left(trace, encoding)
    if any(time != other for time, other in usual.items()):
        took, usually = in_words(last - first), in_words(usual[last] - first)
        fact = f"The steps so far took {took} ({usually} at the usual pace){'' if trace.silence else left}"
        yield Difference("time", last - first, fact, partial(_retimed, usual, usual[last] - last))
    if silence := trace.silence:
        fact = f"Nothing has happened for {in_words(silence)}{left}"
        yield Difference("silence", silence, fact, partial(_earlier, silence))


def _time_left(trace: Trace, encoding: Encoding) -> str:
    """As a share, since a day on a clock that keeps business hours would be ambiguous."""
    _, due, limit, left = encoding.outcome.judgements([trace])[0]
    return f", leaving {left / limit:.0%} of the time allowed" if due and limit and left is not None else ""


def _with_attribute(name: str, value: Value | None, trace: Trace) -> Trace:
    def changed(attributes: Mapping[str, Value]) -> Mapping[str, Value]:
        others = dict(attributes)
        return others if others.pop(name, None) is None or value is None else others | {name: value}

    events = [
        each._replace(attributes=changed(each.attributes)) if name in each.attributes else each
        for each in trace.events
    ]
    return trace._replace(events=tuple(events), attributes=changed(trace.attributes))


def _without_steps(kept: Mapping[str, int], trace: Trace) -> Trace:
    """Their time still passes, and the attributes that they brought are still known."""
    room, events = dict(kept), list[Event]()
    for event in trace.events:
        if event.activity in room:
            room[event.activity] -= 1
        if room.get(event.activity, 0) >= 0:
            events.append(event)
        elif event.attributes:
            events[-1] = events[-1]._replace(attributes={**events[-1].attributes, **event.attributes})
    return trace._replace(events=tuple(events))


def _without_resources(trace: Trace) -> Trace:
    return trace._replace(events=tuple(Event(*each[:3], None, each.attributes) for each in trace.events))


def _usual_times(trace: Trace, encoding: Encoding) -> dict[float, float]:
    """For each of the trace's times, when it would have come if every step had its usual gap."""
    usual: dict[float, float] = {}
    now = before = trace.events[0].timestamp or 0.0
    for event, activity in zip(trace.events, encoding.ids_of(trace.activities), strict=True):
        if (time := event.timestamp or 0.0) > before:
            now += (
                time - before if activity == encoding.unknown_activity else encoding.usual_steps[activity].gap
            )
        usual[before := time] = now
    return usual


def _retimed(usual: Mapping[float, float], shift: float, trace: Trace) -> Trace:
    events = []
    for activity, timestamp, start, resource, attributes in trace.events:
        end = usual[time := timestamp or 0.0]
        events.append(Event(activity, end, start and start + end - time, resource, attributes))
    return _earlier(-shift, trace._replace(events=tuple(events)))


def _earlier(seconds: float, trace: Trace) -> Trace:
    return trace._replace(as_of=trace.as_of and trace.as_of - seconds)


def _shown(value: Value) -> str:
    return f"{value:,.10g}" if isinstance(value, float) else quoted(as_text(value)[:100])
