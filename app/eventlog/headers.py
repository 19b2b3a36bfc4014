"""The names that tools give their columns."""

import re
import unicodedata
from collections.abc import Iterable

from app.eventlog.task import LogSource

# For each task key, tiers of folded headers. An earlier tier wins; two hits in one tier are ambiguous.
USUAL = {
    "case": (
        "caseconceptname",
        "caseid casekey caseidentifier casenumber caseno casenr traceid fallid fallnummer",
        "processinstanceid procinstid processinstancekey",
        "case trace fall",
    ),
    "activity": (
        "conceptname",
        "activity activityname activityen aktivitat aktivitaet activite actividad activiteit",
        "activityde activitylabel actname eventname taskname elementname flownodename",
        "activityid actid elementid flownodeid",
        "event task",
    ),
    "timestamp": (
        "timetimestamp",
        "completetimestamp completiontimestamp endtimestamp completetime completiontime endtime "
        "finishtime timestamp eventtime eventtimestamp activitytimestamp zeitstempel horodatage "
        "completedat timestampend",
        "complete completed end datetime eventdatetime enddatetime completedate completiondate",
        "eventdate activitydate date datum udate",
        "enddate erdat cpudt",
        "time",
    ),
    "start": (
        "starttimestamp timestampstart",
        "starttime startdatetime startedat",
        "start started startdate",
    ),
    "resource": (
        "orgresource",
        "resource resourcename ressource",
        "resourceid originator performer",
        "user username usnam userid assignee",
    ),
    "lifecycle": (
        "lifecycletransition",
        "lifecycle lifecycleid lifecyclestate",
        "transition eventtype registrationtype",
    ),
    "instance": ("conceptinstance", "activityinstanceid activityinstance"),
    "order": ("sorting",),
    "element": ("actid activityid elementid flownodeid",),
}
# In an engine's table. Other logs use these words too, so they count only beside BPMN's kinds.
KIND = ("acttype", "activitytype", "elementtype", "flownodetype", "bpmnelementtype", "type")
CANCELLED = ("actinststate", "state", "canceled", "cancelled", "deletereason")
OBJECT_CENTRIC = (
    "it is an object-centric log (OCEL), whose events have no single case. "
    "Flatten it on one object type, for example with pm4py's ocel_flattening, and export that as CSV"
)
BUPAR_ORDER = ".order"
CLOCK_OF_DATE = {"erdat": "erzet", "cpudt": "cputm", "aedat": "aezet", "datum": "uhrzeit"}
CLOCKS = ("time", "hour", "clock", "timeofday", "uhrzeit", "zeit", "heure", "hora", "ora", "tijd")
CASE_PREFIX = re.compile(r"case:|\(case\) ")


def fold(header: str) -> str:
    """A header without its letter case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", header).casefold()))


def plain(header: str) -> str:
    """A header without the prefix by which pm4py and Disco mark an attribute of the whole case."""
    prefix = CASE_PREFIX.match(header)
    return header[prefix.end() :] if prefix else header


def usual(key: str, headers: Iterable[str]) -> list[str]:
    """The headers in the best tier that has any."""
    folded = {header: fold(header) for header in headers}
    tiers = ([header for header, name in folded.items() if name in tier.split()] for tier in USUAL[key])
    return next(filter(None, tiers), [])


def clock_names(date_header: str) -> set[str]:
    """What the time column beside this date column would be called, folded."""
    name = fold(date_header)
    return {re.sub("date|datum", clock, name) for clock in CLOCKS} | {CLOCK_OF_DATE.get(name, "time")}


def expected(source: LogSource) -> frozenset[str]:
    """Every folded header that could be given a role in this log."""
    named = (*source.case, *source.activity, *source.timestamp, *source.start)
    optional = filter(None, (source.resource, source.lifecycle, source.order))
    known = (name for tiers in USUAL.values() for tier in tiers for name in tier.split())
    return frozenset({*known, *KIND, *CANCELLED, "status", *map(fold, (*named, *optional))} - {""})
