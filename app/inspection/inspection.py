"""Look a log over, alone or under a task."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from app.errors import CannotTrain
from app.eventlog.log import EventLog
from app.eventlog.outcomes import Outcome
from app.eventlog.reading import read_log
from app.eventlog.task import Features, LogSource, Task
from app.inspection.features import judge_features
from app.inspection.outcomes import Candidate, candidate_outcomes, endings
from app.inspection.summary import Summary, summarise
from app.labels.labelling import FEWEST_OF_A_CLASS, label_cases
from app.labels.leakage import refuse_leaks
from app.labels.names import absent_names, refuse_misspelt

SAMPLE_CASES = 2_000
SURELY_ENDINGS = 0.7


@dataclass(frozen=True)
class Inspection:
    summary: Summary
    columns: dict[str, tuple[str, ...]]
    outcomes: list[Candidate]
    task: Task | None
    """The task given, or else a draft. None where the log offers no outcome."""
    source: LogSource
    endings: list[str]
    left_out: dict[str, str]
    """Attributes that the draft does not use, and why."""
    findings: list[str]
    """What training would make of the task."""


def inspect_log(source: LogSource) -> Inspection:
    log = read_log(source, optional=None)
    outcomes, (closing, share) = candidate_outcomes(log), endings(log)
    if not outcomes:
        return Inspection(summarise(log), _roles(log), [], None, source, closing, {}, [])
    outcome = Outcome.model_validate(outcomes[0].outcome)
    if share >= SURELY_ENDINGS and log.columns.timestamp and not outcome.attribute:
        source = source.model_copy(update={"finished_when": tuple(closing)})
    task = Task(name=model_name(source), log=source, outcome=outcome)
    sample = log.sample(SAMPLE_CASES)
    verdicts = judge_features(task, sample, label_cases(task, sample.traces()).cases)
    features = Features(attributes=tuple(name for name, reason in verdicts.items() if not reason))
    task = task.model_copy(update={"features": features})
    left_out = {name: reason for name, reason in verdicts.items() if reason}
    findings = _findings(task, log, leaks=False)
    return Inspection(summarise(log), _roles(log), outcomes, task, source, closing, left_out, findings)


def inspect_task(task: Task) -> Inspection:
    log = read_log(task.log, task.columns, known=task.outcome.activity)
    summary = summarise(log)
    findings = [*absent_names(task, log.activities), *_findings(task, log, leaks=True)]
    return Inspection(
        summary, _roles(log), candidate_outcomes(log), task, task.log, endings(log)[0], {}, findings
    )


def model_name(source: LogSource) -> str:
    return re.sub(r"\W+", "_", source.path.name.split(".")[0])[:100] or "model"


def _roles(log: EventLog) -> dict[str, Any]:
    return {key: headers for key, headers in asdict(log.columns).items() if headers}


def _findings(task: Task, log: EventLog, leaks: bool) -> list[str]:
    sample = log.sample(SAMPLE_CASES)
    whole = sample.case_count == log.case_count
    try:
        refuse_misspelt(task, log.activities)
        labelled = label_cases(task, sample.traces())
        if leaks:
            refuse_leaks(task, labelled.cases)
    except CannotTrain as error:
        return [f"Training would refuse this task. {error}"]
    used, undesired = len(labelled.cases), sum(case.undesired for case in labelled.cases)
    among = f"the {log.case_count:,} cases" if whole else f"a sample of {sample.case_count:,} cases"
    findings = [f"Of {among}, training would use {used:,}, and {undesired:,} of those are undesired."]
    findings += (f"It would leave out {count:,}: {reason}." for reason, count in labelled.dropped.items())
    if whole and min(undesired, used - undesired) < FEWEST_OF_A_CLASS:
        findings.append(f"That is too few: it needs {FEWEST_OF_A_CLASS} cases of each outcome.")
    return findings
