"""From a log's traces to cases with a known outcome, and an account of those left out."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from app.errors import CannotTrain
from app.eventlog.case import Case
from app.eventlog.log import EventLog
from app.eventlog.outcomes.outcome import Outcome
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.labels.export_window import window_end, window_start
from app.labels.names import absent_names
from app.units import DAY

FEWEST_OF_A_CLASS = 10
NEARLY_ALL = 0.95
STILL_OPEN = "still open"


class Labelled(NamedTuple):
    cases: list[Case]
    dropped: dict[str, int]
    """How many cases were left out, by reason."""
    notes: list[str]

    @property
    def left_out(self) -> str:
        return "".join(f" {count} were left out: {reason}." for reason, count in self.dropped.items())

    def keeping(self, cases: list[Case], reason: str) -> Labelled:
        """With only these cases; the others are counted under the reason."""
        dropped = Counter(self.dropped) + Counter({reason: len(self.cases) - len(cases)})
        return Labelled(cases, dict(dropped), self.notes)

    def noting(self, note: str) -> Labelled:
        return self._replace(notes=[*self.notes, note])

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
    logged = list(traces)
    log_end = window_end(logged) if logged and logged[0].timed else None
    if task.outcome.needs_times and logged and log_end is None:
        raise CannotTrain("A deadline needs timestamps, and the log has none")
    closed = [task.log.close(whole)._replace(may_resume=False) for whole in logged]
    finished = [whole for whole, trace in zip(logged, closed, strict=True) if trace.finished]
    judgements = task.outcome.judgements([trace._replace(as_of=log_end) for trace in closed])
    cases: list[Case] = []
    dropped: Counter[str] = Counter()
    for trace, (undesired, due, *_) in zip(closed, judgements, strict=True):
        if undesired is None:
            dropped[task.outcome.why_unlabelled(trace) if trace.finished else STILL_OPEN] += 1
        elif trace.finished:
            cases.append(Case(trace, undesired, trace.events[-1].timestamp))
        else:
            cases.append(Case(trace._replace(as_of=due if undesired else None), undesired, None))
    labelled = Labelled(cases, dict(dropped), [])
    if log_end is not None and any(case.trace.finished for case in cases):
        labelled = _without_early_starters(task, labelled, window_start(finished, log_end))
        labelled = _without_late_starters(task, labelled, log_end)
    return _noting_unfinished(task, labelled)


def require_both_outcomes(task: Task, labelled: Labelled) -> None:
    cases = labelled.cases
    if _rarer_outcome(cases) >= FEWEST_OF_A_CLASS:
        return
    undesired = sum(case.undesired for case in cases)
    outcome = task.outcome.model_dump_json(exclude_defaults=True)
    raise CannotTrain(
        f"Training needs at least {FEWEST_OF_A_CLASS} cases of each class, but the outcome "
        f"{outcome} makes {undesired} undesired and {len(cases) - undesired} desired.{labelled.left_out}"
    )


def due_within(outcome: Outcome, cases: Sequence[Case]) -> float | None:
    """Seconds after its first event within which nearly every case is due; None without a deadline."""
    judgements = zip(cases, outcome.judgements([case.trace for case in cases]), strict=True)
    waits = [judgement.due - case.started_at for case, judgement in judgements if judgement.due is not None]
    return max(float(np.quantile(waits, NEARLY_ALL)), 1.0) if waits else None


def _without_early_starters(task: Task, labelled: Labelled, log_start: float) -> Labelled:
    """Of the cases that started before an export's period, only the long ones reach into it."""
    if log_start == -math.inf:
        return labelled
    later = [case for case in labelled.cases if case.started_at >= log_start]
    day = datetime.fromtimestamp(log_start, task.log.timezone).date()
    if _rarer_outcome(later) < FEWEST_OF_A_CLASS:
        return labelled.noting(
            f"The log's cases begin to end only on {day}. Too few started after that, so the earlier ones "
            "were kept. Long cases are over-represented among them; an export by start date would mend that."
        )
    return labelled.keeping(later, f"started before the first endings on {day}, so only long cases remain")


def _without_late_starters(task: Task, labelled: Labelled, log_end: float) -> Labelled:
    """Of the cases that start late, only the short ones have finished, and they would bias everything."""
    cases = labelled.cases
    horizon = float(np.nanquantile([case.duration for case in cases], NEARLY_ALL))
    if deadline := due_within(task.outcome, cases):
        # Where cases can be open, an overdue one has a remaining time only once it has finished.
        can_be_open = task.log.finished_when or not all(case.trace.finished for case in cases)
        horizon = max(horizon, deadline) if can_be_open else deadline
    early = [case for case in cases if case.started_at <= log_end - horizon]
    if len(early) == len(cases):
        return labelled
    window = f"{horizon / DAY:.3g} days"
    if len(early) >= len(cases) / 2 and _rarer_outcome(early) >= FEWEST_OF_A_CLASS:
        return labelled.keeping(early, f"started in the log's last {window}, where only short cases finish")
    # A late starter that is open has a label only if its outcome came early, which would skew the rate.
    kept = [case for case in cases if case.trace.finished or case.started_at <= log_end - horizon]
    return labelled.keeping(kept, STILL_OPEN).noting(
        f"Only {len(early)} of {len(kept)} cases started {window} or more before the log ends, so the "
        "later ones were kept. Short cases are over-represented among them; a longer log would mend that."
    )


def _noting_unfinished(task: Task, labelled: Labelled) -> Labelled:
    """An ending that `finished_when` lacks would otherwise pass for a case that never ends."""
    last_steps = Counter(case.trace.events[-1].activity for case in labelled.cases if not case.trace.finished)
    if not last_steps:
        return labelled
    ((activity, count),) = last_steps.most_common(1)
    note = f"{last_steps.total():,} of the labelled cases never finished, so their remaining time is unknown."
    hint = f" {count:,} of them stop at {activity!r}; if that ends a case, add it to finished_when."
    return labelled.noting(note + hint if task.log.finished_when else note)


def _rarer_outcome(cases: Sequence[Case]) -> int:
    undesired = sum(case.undesired for case in cases)
    return min(undesired, len(cases) - undesired)
