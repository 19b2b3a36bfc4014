"""Warnings about what the model could not use of a trace."""

from collections.abc import Iterator
from itertools import islice

from app.eventlog.trace import Trace, as_text
from app.networks.encoding import Encoding
from app.predictor.answer import Notice
from app.predictor.views import ATTRIBUTES, RESOURCES, TIMES

MOST_NOTICES = 50


def notices_for(
    encoding: Encoding, trace: Trace, view: int, other_columns: frozenset[str]
) -> tuple[Notice, ...]:
    unknown = dict.fromkeys(_unknown(encoding, trace, other_columns))
    notices = [*_missing(encoding, trace, view), *islice(unknown, MOST_NOTICES)]
    if len(unknown) > MOST_NOTICES:
        notices.append(Notice("more_unknown", f"{len(unknown) - MOST_NOTICES} more names are unknown."))
    return tuple(notices)


def _missing(encoding: Encoding, trace: Trace, view: int) -> Iterator[Notice]:
    for name, bit, expected in (
        ("times", TIMES, encoding.timed),
        ("resources", RESOURCES, encoding.resources),
        ("attributes", ATTRIBUTES, encoding.numbers or encoding.categories),
    ):
        if expected and not view & bit:
            yield Notice(f"missing_{name}", f"The model uses {name}, and the trace has none that it knows.")
    if view & ATTRIBUTES and (absent := _absent_attributes(encoding, trace)):
        yield Notice("missing_attributes", f"Nearly every training case has {absent}; the trace does not.")
    if trace.as_of is not None and not view & TIMES:
        yield Notice("unused_as_of", "as_of needs times, both in the trace and in the model's log.")


def _absent_attributes(encoding: Encoding, trace: Trace) -> str:
    return ", ".join(
        repr(name)
        for name in encoding.usual_attributes
        if name not in trace.attributes and not any(name in event.attributes for event in trace.events)
    )


def _unknown(encoding: Encoding, trace: Trace, other_columns: frozenset[str]) -> Iterator[Notice]:
    activities, resources, categories = (
        encoding.activity_ids,
        encoding.resource_tokens,
        encoding.category_tokens,
    )
    for event in trace.events:
        if event.activity not in activities:
            yield Notice("unknown_activity", f"The activity {event.activity!r} was not seen in training.")
    for event in trace.events if resources else ():
        if event.resource is not None and event.resource not in resources:
            yield Notice(
                "unknown_resource", f"The resource {event.resource!r} was rare or unseen in training."
            )
    for attributes in (trace.attributes, *(event.attributes for event in trace.events if event.attributes)):
        for name, value in attributes.items():
            if name in categories:
                if (text := as_text(value)) not in categories[name]:
                    yield Notice("unknown_category", f"{name} = {text!r} was rare or unseen in training.")
            elif name not in encoding.numbers and name not in other_columns:
                yield Notice("unknown_attribute", f"The attribute {name!r} is not a feature of this model.")
