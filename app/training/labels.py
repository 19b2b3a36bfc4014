"""From a log's traces to cases with a known outcome, and an account of those left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from app.errors import CannotTrain
from app.eventlog.case import Case
from app.eventlog.log import EventLog
from app.eventlog.task import Outcome, Task
from app.eventlog.trace import Trace, as_text
from app.training.names import absent_names
from app.units import DAY

FEWEST_OF_A_CLASS = 10
MISTYPED = 5
OPEN_AFTER_OUTCOME = "still open after the outcome's activity (does finished_when lack it?)"


class Labelled(NamedTuple):
    cases: list[Case]
    dropped: dict[str, int]
    """How many cases were left out, by reason."""
    notes: list[str]

    @property
    def left_out(self) -> str:
        return "".join(f" {count} were left out: {reason}." for reason, count in self.dropped.items())

    def account(self, held_out: int) -> dict[str, object]:
        return {
            "read": len(self.cases) + sum(self.dropped.values()),
            "used": len(self.cases),
            "undesired": sum(case.undesired for case in self.cases),
            "held_out": held_out,
            "dropped": self.dropped,
            "notes": self.notes,
        }


def label_log(task: Task, log: EventLog) -> Labelled:
    labelled = label_cases(task, log.traces())
    return labelled._replace(notes=[*log.notes, *absent_names(task, log.activities), *labelled.notes])


def label_cases(task: Task, traces: Iterable[Trace]) -> Labelled:
    cases: list[Case] = []
    dropped: Counter[str] = Counter()
    last_times = []
    for whole in traces:
        last_times.append(whole.events[-1].timestamp or 0.0)
        trace = task.log.close(whole)
        if not trace.finished:
            ended_badly = task.outcome.before(trace) is not trace
            dropped[OPEN_AFTER_OUTCOME if ended_badly else "still open"] += 1
        elif (undesired := is_undesired(task.outcome, trace)) is None:
            dropped[f"no value for {task.outcome.attribute!r}"] += 1
        else:
            cases.append(Case(trace, undesired, trace.events[-1].timestamp))
    if not cases or not cases[0].trace.timed:
        return Labelled(cases, dict(dropped), [])
    return _without_late_starters(task, cases, _log_end(last_times), dict(dropped))


def is_undesired(outcome: Outcome, trace: Trace) -> bool | None:
    if outcome.deadline:
        first, last = trace.events[0].timestamp, trace.events[-1].timestamp
        if first is None or last is None:
            raise CannotTrain("outcome.longer_than needs timestamps, and the log has none")
        return last - first > outcome.deadline
    if outcome.attribute is None or outcome.equals is None:
        return any(event.activity in outcome.activity for event in trace.events)
    for attributes in (*(event.attributes for event in reversed(trace.events)), trace.attributes):
        if outcome.attribute in attributes:
            return as_text(attributes[outcome.attribute]) == as_text(outcome.equals)
    return None


def require_both_outcomes(task: Task, labelled: Labelled) -> None:
    cases = labelled.cases
    if _rarer_outcome(cases) >= FEWEST_OF_A_CLASS:
        return
    undesired = sum(case.undesired for case in cases)
    outcome = task.outcome.model_dump_json(exclude_defaults=True)
    raise CannotTrain(
        f"Training needs at least {FEWEST_OF_A_CLASS} finished cases of each class, but the outcome "
        f"{outcome} makes {undesired} undesired and {len(cases) - undesired} desired.{labelled.left_out}"
    )


def _log_end(last_times: list[float]) -> float:
    """A few mistyped years cannot move it: it ignores times that would double the log's span."""
    times = np.sort(last_times)
    trusted = times[-min(MISTYPED, 1 + len(times) // 10)]
    return float(times[times <= 2 * trusted - times[0]].max())


def _without_late_starters(
    task: Task, cases: list[Case], log_end: float, dropped: dict[str, int]
) -> Labelled:
    """Of the cases that start late, only the short ones have finished, and they would bias everything."""
    horizon, deadline = float(np.quantile([case.duration for case in cases], 0.95)), task.outcome.deadline
    if deadline:
        # Where cases can be open, an overdue one gets its label only once it has finished.
        horizon = max(horizon, deadline) if task.log.finished_when else deadline
    early = [case for case in cases if case.started_at <= log_end - horizon]
    if len(early) == len(cases):
        return Labelled(cases, dropped, [])
    window = f"{horizon / DAY:.3g} days"
    if len(early) < len(cases) / 2 or _rarer_outcome(early) < FEWEST_OF_A_CLASS:
        note = (
            f"Only {len(early)} of {len(cases)} cases started {window} or more before the log ends, so the "
            "later ones were kept. Short cases are over-represented among them; a longer log would mend that."
        )
        return Labelled(cases, dropped, [note])
    reason = f"started in the log's last {window}, where only short cases finish"
    dropped[reason] = len(cases) - len(early)
    return Labelled(early, dropped, [])


def _rarer_outcome(cases: Sequence[Case]) -> int:
    undesired = sum(case.undesired for case in cases)
    return min(undesired, len(cases) - undesired)
