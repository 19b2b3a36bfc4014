"""Run two loan applications through loan.bpmn, which asks a running `counterflow demo` for advice.

python examples/spiffworkflow/loan.py [URL]
"""

import json
import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

import httpx
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.script_engine import PythonScriptEngine
from SpiffWorkflow.spiff.parser import SpiffBpmnParser
from SpiffWorkflow.task import Task
from SpiffWorkflow.util.task import TaskState

TIMEOUT_SECONDS = 5
OPENED = datetime(2026, 3, 2, 9, tzinfo=UTC)
APPLICANT = {"Amount": 12000, "Income": 52000, "Channel": "web", "Purpose": "car"}


class Counterflow(PythonScriptEngine):
    """Sends the case so far to the route that a service task names."""

    def __init__(self, client: httpx.Client, trace: dict[str, Any]) -> None:
        super().__init__()
        self.client, self.trace = client, trace

    def call_service(self, task: Task, operation_name: str, **_: Any) -> str:
        try:
            return self.client.post(operation_name, json=self.trace).raise_for_status().text
        except httpx.HTTPError as error:
            # With no `decision`, the gateway takes the cautious branch.
            return json.dumps({"error": str(error)})


def run_case(client: httpx.Client, documents_missing: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """The case's trace and its process variables, once it has ended."""
    parser = SpiffBpmnParser()
    parser.add_bpmn_file(str(Path(__file__).with_name("loan.bpmn")))
    events: list[dict[str, str]] = []
    trace = {"model": "demo", "case_id": f"loan-{uuid4().hex[:8]}", "attributes": APPLICANT, "events": events}
    workflow = BpmnWorkflow(parser.get_spec("loan"), script_engine=Counterflow(client, trace))
    workflow.task_tree.set_data(documents_missing=documents_missing)
    workflow.do_engine_steps()
    while task := workflow.get_next_task(state=TaskState.READY):
        task.run()  # stands for a clerk, who takes an hour over each task
        done = OPENED + timedelta(hours=len(events) + 1)
        events.append({"activity": task.task_spec.bpmn_name, "timestamp": done.isoformat()})
        workflow.do_engine_steps()
    return trace, workflow.data


def main(url: str = "http://127.0.0.1:8000") -> None:
    key = os.environ.get("COUNTERFLOW_KEY")
    headers = {"X-API-Key": key} if key else {}
    with httpx.Client(base_url=url, headers=headers, timeout=TIMEOUT_SECONDS) as client:
        for documents_missing in (False, True):
            trace, variables = run_case(client, documents_missing)
            prediction = variables["prediction"]
            print(f"{trace['case_id']}: {prediction.get('decision') or prediction['error']}")
            print("  " + " > ".join(event["activity"] for event in trace["events"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
