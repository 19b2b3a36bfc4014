"""Files that ProM, Disco, Apromore, bupaR, pm4py and Excel wrote. Counts are of cases, events and starts."""

import pytest

from app.errors import InvalidLog
from app.eventlog.reading import read_log
from app.eventlog.task import LogSource
from tests.eventlog.samples import at

READ = {
    "formats/apromore_Production2cases.xes": (2, 40, 40),
    "formats/apromore_bpic2017_one_case.xes": (1, 13, 2),
    "formats/apromore_no_lifecycle.xes": (6, 23, 0),
    "formats/apromore_start_complete_overlapping.xes": (6, 23, 23),
    "formats/csv_bupar_sepsis_NA_Z.csv.gz": (1050, 15214, 0),
    "formats/csv_helpdesk_us_m-d-yyyy.csv.gz": (3804, 13710, 0),
    "formats/csv_pm4py_unnamed_index.csv": (6, 42, 0),
    "formats/csv_semicolon_iso_millis.csv": (2, 3, 3),
    "formats/disco_PurchasingExample.xes.gz": (608, 9119, 9119),
    "formats/pm4py_interval_start_timestamp.xes.gz": (1266, 8109, 8109),
    "formats/pm4py_roadtraffic100_nested_meta.xes.gz": (100, 390, 0),
    "formats/pm4py_running-example.parquet": (6, 42, 0),
    "formats/pm4py_running-example.xes": (6, 42, 0),
    "formats/prom_openxes_repairExample.xes.gz": (1104, 7733, 4121),
    "logs/bpic2015_4.xes.gz": (1053, 47293, 0),
    "logs/hospital_billing.csv.gz": (100000, 451359, 0),
    "logs/production.csv.gz": (225, 4543, 4543),
    "logs/production_labelled.csv.gz": (220, 2489, 0),
}
REFUSED = {
    "apromore_empty_trace.xes": "no events",
    "apromore_missing_timestamps.xes": "event 2 of case 'Case3.0': the timestamp",
    "csv_apromore_differentiate_dates.csv": "row 7 .*2019-19-12",
    "csv_date_and_time_in_two_columns.csv.gz": "the case may be 'Problem Number'",
    "csv_excel_destroyed_timestamps.csv.gz": "'43:00.0' in 'Complete Timestamp' is not a date",
    "pm4py_xes20_nested_attrs.xes": "no column is known as the activity",
}


def traces(path, *columns, **keys):
    return {trace.case_id: trace for trace in read_log(LogSource(path=path, **keys), columns).traces()}


@pytest.mark.parametrize("name", READ)
def test_read(data, name):
    log = read_log(LogSource(path=data / name))
    assert (log.case_count, log.events.height, log.events["start"].count()) == READ[name]


@pytest.mark.parametrize("name", REFUSED)
def test_refused(data, name):
    with pytest.raises(InvalidLog, match=REFUSED[name]):
        traces(data / "formats" / name)


def test_three_tools_exports_of_sepsis_agree(data):
    def steps(name, lab, **keys):
        found = traces(data / name, lab, **keys)
        return {case: [(*e[:4], e.attributes.get(lab)) for e in t.events] for case, t in found.items()}

    disco = steps("logs/sepsis.csv.gz", "Leucocytes", resource="org:group")
    assert len(disco) == 1050 and "NA" in disco
    assert steps("formats/csv_bupar_sepsis_NA_Z.csv.gz", "leucocytes") == disco
    local = steps("logs/sepsis.csv.gz", "Leucocytes", resource="org:group", timezone="Europe/Amsterdam")
    assert steps("logs/sepsis.xes.gz", "Leucocytes", resource="org:group") == local


def test_paired_rows_equal_pm4pys_intervals(data):
    def steps(name):
        return {case: sorted(e[:4] for e in trace.events) for case, trace in traces(data / name).items()}

    assert steps("formats/disco_PurchasingExample.xes.gz") == steps("logs/purchasing_example.csv.gz")


def test_date_and_time_in_two_columns(data):
    found = traces(
        data / "formats/csv_date_and_time_in_two_columns.csv.gz",
        case="Problem Number",
        activity=["Problem Status", "Problem Sub Status"],
        timestamp=["Problem Change Date", "Problem Change Time"],
    )
    assert found["1-109135791"].events[0][:2] == ("Queued+Awaiting Assignment", at("2006-01-11 14:49:42"))
    assert sum(len(trace.events) for trace in found.values()) == 6660
