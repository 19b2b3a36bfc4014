"""The features of a case that a curve can vary: how to read each from a trace, and how to set it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from app.errors import Unsupported
from app.eventlog.trace import Event, Trace, Value, as_text
from app.networks.encoding import Encoding
from app.networks.steps import as_number
from app.processing_time.facts import distinct_name

SILENCE = "silence_seconds"


class Feature(NamedTuple):
    read: Callable[[Trace], Value | None]
    set: Callable[[Trace, Value], Trace]
    continuous: bool = False
    """Whether a case passes through every value, and not just those that the log shows."""


def case_features(encoding: Encoding) -> dict[str, Feature]:
    """The task's attributes, the last event's activity and resource, and the silence since it."""
    features = {
        name: Feature(partial(_attribute, name, name in encoding.numbers), partial(_with_attribute, name))
        for name in (*encoding.numbers, *encoding.categories)
    }
    built_in = {"activity": Feature(lambda trace: _last(trace).activity, _with_activity)}
    if encoding.resources:
        built_in["resource"] = Feature(lambda trace: _last(trace).resource, _with_resource)
    if encoding.timed:
        built_in[SILENCE] = Feature(_silence, _with_silence, continuous=True)
    return features | {distinct_name(name, features): feature for name, feature in built_in.items()}


def _attribute(name: str, numeric: bool, trace: Trace) -> Value | None:
    if (value := trace.latest_attributes.get(name)) is None:
        return None
    return as_number(name, value) if numeric else as_text(value)


def _with_attribute(name: str, trace: Trace, value: Value) -> Trace:
    """The present value is replaced wherever it was recorded. Earlier, different values are history."""
    if (present := trace.latest_attributes.get(name)) is None:
        return trace._replace(attributes={**trace.attributes, name: value})
    spelling = as_text(present)

    def replaced(attributes: Mapping[str, Value]) -> Mapping[str, Value]:
        holds_it = name in attributes and as_text(attributes[name]) == spelling
        return {**attributes, name: value} if holds_it else attributes

    events = tuple(e._replace(attributes=replaced(e.attributes)) if e.attributes else e for e in trace.events)
    return trace._replace(events=events, attributes=replaced(trace.attributes))


def _last(trace: Trace) -> Event:
    if not trace.events:
        raise Unsupported("This feature belongs to the last event, and the trace has none.")
    return trace.events[-1]


def _with_activity(trace: Trace, value: Value) -> Trace:
    return trace._replace(events=(*trace.events[:-1], _last(trace)._replace(activity=as_text(value))))


def _with_resource(trace: Trace, value: Value) -> Trace:
    return trace._replace(events=(*trace.events[:-1], _last(trace)._replace(resource=as_text(value))))


def _silent_since(trace: Trace) -> float:
    if (timestamp := _last(trace).timestamp) is None or trace.finished:
        raise Unsupported(f"{SILENCE} needs a running case whose events have timestamps.")
    return timestamp


def _silence(trace: Trace) -> Value:
    since = _silent_since(trace)
    return 0.0 if trace.as_of is None else max(trace.as_of - since, 0.0)


def _with_silence(trace: Trace, value: Value) -> Trace:
    return trace._replace(as_of=_silent_since(trace) + float(value))
