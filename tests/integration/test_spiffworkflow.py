"""The shipped example: a real engine calls a real server."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import httpx

loan = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "examples/spiffworkflow/loan.py")))


def steps(trace):
    return [event["activity"] for event in trace["events"]]


def test_a_smooth_case_goes_straight_on(server):
    trace, variables = loan.run_case(server.client, documents_missing=False)
    assert variables["prediction"]["decision"] == "on_track"
    assert steps(trace)[-2:] == ["Draft contract", "Final review"]


def test_a_case_at_risk_takes_the_advised_step_and_its_risk_falls(server):
    trace, variables = loan.run_case(server.client, documents_missing=True)
    assert variables["prediction"]["decision"] == "at_risk"
    assert steps(trace)[-3:] == ["Draft contract", "Send reminder", "Final review"]
    audit = server.client.get("/audit", params={"case_id": trace["case_id"]}).json()["items"]
    assert sorted(item["path"] for item in audit) == ["/predict", "/recommend"]
    after = server.client.post("/predict", json=trace).json()
    assert after["probability"] < variables["prediction"]["probability"] / 2


def test_without_an_answer_a_person_reviews_the_case():
    def time_out(request):
        raise httpx.ReadTimeout("timed out")

    with httpx.Client(base_url="http://counterflow", transport=httpx.MockTransport(time_out)) as client:
        trace, _ = loan.run_case(client, documents_missing=False)
    assert steps(trace)[-2:] == ["Review by hand", "Final review"]


def test_the_script_prints_both_cases(server, capsys):
    loan.main(server.url)
    assert capsys.readouterr().out.count("> Final review") == 2
