import pytest

from app.eventlog.reading import read_like
from app.eventlog.task import LogSource
from app.eventlog.trace import Event
from tests.eventlog.samples import at, csv_text, times


@pytest.mark.parametrize(
    "header",
    [
        "case:concept:name,concept:name,time:timestamp,org:resource",
        "Case ID,Activity,Complete Timestamp,Resource",
        "_CASE_KEY,ACTIVITY_EN,EVENTTIME,USER_NAME",
        "case id,activity,completion time,resource",
        "CaseID,ActivityID,CompleteTimestamp,ResourceID",
        "PROC_INST_ID_,ACT_NAME_,END_TIME_,ASSIGNEE_",
        "Fall-ID,Aktivität,Zeitstempel,Ressource",
    ],
)
@pytest.mark.parametrize("spell", [str, str.upper, str.lower])
def test_usual_headers_need_no_mapping(read, header, spell):
    (trace,) = read(f"{spell(header)}\n7,Pay,2026-03-01 09:00,Ann\n")
    assert (trace.case_id, trace.events) == ("7", (Event("Pay", at("09:00"), None, "Ann"),))


def test_case_ids_are_text(read):
    traces = read("case,activity\nNA,A\nnull,A\n007,A\n7,A\n")
    assert [trace.case_id for trace in traces] == ["NA", "null", "007", "7"]


def test_ids_that_went_through_excel(read, refusal):
    assert read('case,activity\n="007",A\n')[0].case_id == "007"
    assert "row 2 (and 1 more): Excel has rounded" in refusal("case,activity\n4.5E+11,A\n4.5E+11,A\n")


def test_a_databases_dump_with_nulls_and_a_step_that_is_still_running(log_of):
    rows = "1,A,NULL,2026-03-01,NULL,5\n1,B,2026-03-02,2026-03-03,Ann,6\n1,C,2026-03-02,NULL,Bob,NULL\n"
    log = log_of("PROC_INST_ID_,ACT_NAME_,START_TIME_,END_TIME_,ASSIGNEE_,Cost\n" + rows, "Cost")
    assert next(log.traces()).events == (
        Event("A", at("2026-03-01"), None, None, {"Cost": 5}),
        Event("B", at("2026-03-03"), at("2026-03-02"), "Ann", {"Cost": 6}),
    )
    assert "were left out: 1." in log.notes[0]


def test_an_end_column_that_is_mostly_empty_is_not_taken_for_running_steps(refusal):
    rows = "1,A,2026-03-01,\n1,B,2026-03-02,\n1,C,2026-03-03,2026-03-04\n"
    assert "row 2 (and 1 more): the timestamp ('end') is empty" in refusal("case,activity,start,end\n" + rows)


def test_headers_are_never_patterns(read):
    (trace,) = read("case,activity,^c.*$,*\n1,A,2,3\n", "(^c.*$)", "(*)")
    assert trace.events[0].attributes == {"(^c.*$)": 2, "(*)": 3}


def test_ids_that_pandas_wrote_as_floats_match_those_in_requests(read):
    (trace,) = read("case,activity,resource\n17.0,A,112.0\n17.0,B,\n")
    assert (trace.case_id, trace.events[0].resource) == ("17", "112")
    assert read("case,activity\n1,1.0\n1,1.1\n")[0].activities == ("1.0", "1.1")


@pytest.mark.parametrize(
    ("rows", "order"),
    [
        ([("C", "09:20"), ("A", "09:00"), ("B", "09:10")], "ABC"),
        ([("B", "09:00"), ("A", "09:00"), ("C", "09:00")], "BAC"),
    ],
)
def test_events_go_by_time_and_then_by_file_order(read, rows, order):
    cells = [(case, activity, f"2026-03-01 {clock}") for activity, clock in rows for case in "xy"]
    traces = read(csv_text([("case", "activity", "timestamp"), *cells]))
    assert [trace.activities for trace in traces] == [tuple(order)] * 2


def test_celonis_sorting_breaks_ties_as_a_number(read):
    rows = "1,B,2026-03-01,10\n1,A,2026-03-01,9\n1,C,2026-03-02,1\n"
    assert read("_CASE_KEY,ACTIVITY_EN,EVENTTIME,_SORTING\n" + rows)[0].activities == ("A", "B", "C")


def test_sap_has_a_composite_key_and_its_time_apart(read):
    content = (
        "EBELN;EBELP;TCODE;UDATE;UTIME;USERNAME\n"
        "4500000001;00010;ME21N;20260301;91000;ANN\n"
        "4500000001;00020;ME21N;20260301;000005;ANN\n"
        "4500000001;00010;MIGO;20260301;140000;BOB\n"
    )
    traces = read(content, case=["EBELN", "EBELP"], activity="TCODE")
    assert [trace.case_id for trace in traces] == ["4500000001|00010", "4500000001|00020"]
    assert times(traces) == [at("09:10"), at("14:00"), at("00:00:05")]


def test_different_composite_keys_never_join_to_one_case(read):
    assert len(read("a,b,activity\n1|2,3,A\n1,2|3,A\n,12,A\n12,,A\n", case=["a", "b"])) == 4


def test_a_date_column_finds_its_time_column(read):
    assert times(read("Case,Activity,Date,Time\n1,A,01.03.2026,09:10\n")) == [at("09:10")]


def test_a_start_that_belongs_to_the_case_is_no_start_of_a_step(read):
    content = "case,activity,start,end\n1,A,2026-03-01,2026-03-02\n1,B,{},2026-03-04\n"
    assert read(content.format("2026-03-01"))[0].events[1].start is None
    assert read(content.format("2026-03-03"))[0].events[1].start == at("2026-03-03")


def test_a_log_without_times_stays_in_file_order_and_says_so(log_of):
    log = log_of("case,activity\n1,B\n1,A\n")
    assert [trace.events for trace in log.traces()] == [(Event("B"), Event("A"))]
    assert "no timestamps" in log.notes[0]


@pytest.mark.parametrize("stamps", [("2026-03-02", "2026-03-01"), (1773273600, 1773273500), (46083.4, 46082)])
def test_times_under_an_unknown_header_are_not_passed_over(read, refusal, stamps):
    content = "case,activity,when\n1,B,{}\n1,A,{}\n".format(*stamps)
    assert 'timestamp = "when"' in refusal(content)
    assert read(content, timestamp="when")[0].activities == ("A", "B")
    assert read(content, timestamp="")[0].activities == ("B", "A")


def test_an_unknown_header_gets_a_hint_from_the_content(refusal):
    rows = [(f"T{n // 3}", n // 2, ("Open", "Work", "Close")[n % 3]) for n in range(12)]
    message = refusal(csv_text([("Ticket No", "Age", "Step"), *rows]))
    assert "the case may be 'Ticket No' and the activity may be 'Step'" in message


def test_rival_columns_must_be_chosen_between(read, refusal):
    content = "case id,case number,activity\n1,7,A\n"
    assert "could each be the case; set `case`" in refusal(content)
    assert read(content, case="case number")[0].case_id == "7"


def test_a_missing_column_is_named(refusal):
    content = "case,activity,Amount\n1,A,3\n"
    assert "no column 'Amuont'; did you mean 'Amount'?" in refusal(content, "Amuont")
    assert "no column 'Who' for `resource`" in refusal(content, resource="Who")


def test_case_columns_go_by_their_plain_names(read):
    (trace,) = read("case,activity,case:Amount,(case) Channel\n1,A,,web\n1,B,5,web\n", "Amount", "Channel")
    assert trace.attributes == {"Amount": 5, "Channel": "web"}


def test_a_later_export_may_have_the_usual_headers_and_another_format(tmp_path):
    trained = LogSource(path="old.xlsx", case="Ticket", sheet="Log", date_format="%d/%m/%Y", decimal=",")
    (tmp_path / "new.csv").write_text("case,activity,timestamp,Cost,Code\n1,A,2026-03-01,1.5,1.50\n")
    log = read_like(trained, tmp_path / "new.csv", optional=["Cost", "Code", "Gone"], categories=["Code"])
    assert next(log.traces()).events == (Event("A", at("00:00"), attributes={"Cost": 1.5, "Code": "1.50"}),)
    assert any("'Gone'" in note for note in log.notes)
