"""The demo as a user would bring it: a CSV log, a task file and Declare rules."""

import csv
from datetime import UTC, datetime
from pathlib import Path

from app.demo.simulator import simulate
from app.eventlog.trace import Trace, as_text

ATTRIBUTES = ("Amount", "Income", "Channel", "Purpose")

TASK = """\
name = "demo"

[log]
path = "demo.csv"
case = "Case ID"
activity = "Activity"
start = "Start"
timestamp = "Complete"
resource = "Resource"
finished_when = ["Approved", "Declined", "Withdrawn"]

[outcome]
activity = ["Declined", "Withdrawn"]

[features]
attributes = ["Amount", "Income", "Channel", "Purpose"]
known_at_start = ["Amount", "Channel", "Purpose"]

[actions]
controllable = ["Call customer", "Send reminder", "Extend term", "Lower rate", "Escalate", "Send survey"]
choose = { "Check documents" = "resource" }
rules = "demo.decl"
"""

RULES = """\
Init[Register] | |
Precedence[Check documents, Send reminder] | | |
Precedence[Check credit, Extend term] | | |
Precedence[Send offer, Lower rate] | | |
Response[Send offer, Final review] | | |
Not Succession[Approved, Lower rate] | | |
"""


def write_demo(folder: Path, cases: int = 2000, seed: int = 0, control_group: float = 0) -> Path:
    """Write the three files into `folder` and return the task file's path."""
    folder.mkdir(parents=True, exist_ok=True)
    _write_log(folder / "demo.csv", simulate(cases, seed))
    (folder / "demo.decl").write_text(RULES, encoding="utf-8")
    task = folder / "demo.toml"
    task.write_text(TASK + (f"control_group = {control_group}\n" if control_group else ""), encoding="utf-8")
    return task


def _write_log(path: Path, traces: list[Trace]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(("Case ID", "Activity", "Start", "Complete", "Resource", *ATTRIBUTES))
        for trace in traces:
            values = [as_text(trace.attributes[name]) for name in ATTRIBUTES]
            for event in trace.events:
                times = _iso(event.start), _iso(event.timestamp)
                writer.writerow((trace.case_id, event.activity, *times, event.resource, *values))


def _iso(seconds: float | None) -> str:
    return "" if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()
