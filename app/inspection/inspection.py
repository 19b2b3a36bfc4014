"""Look a log over, alone or under a task."""

import re
from dataclasses import asdict, dataclass, replace

import polars as pl

from app.errors import CounterflowError
from app.eventlog.log import EventLog
from app.eventlog.outcomes.kinds import read_outcome
from app.eventlog.reading import read_log, read_without_task
from app.eventlog.task import Features, LogSource, Task
from app.inspection.actions import CandidateActions, candidate_actions
from app.inspection.features import constant_in_a_case, judge_features
from app.inspection.outcomes import CandidateOutcome, candidate_outcomes
from app.inspection.steps import Endings, find_endings, step_table, whole_cases_with
from app.inspection.summary import Summary, summarise
from app.inspection.timing import Timing, study_time
from app.labels.checks import checked_cases
from app.labels.export_window import window_end, window_start
from app.labels.labelling import label_cases
from app.labels.names import absent_names

SAMPLE_CASES = 2_000
CASES_FOR_ACTIONS = 10_000


@dataclass(frozen=True)
class Inspection:
    source: LogSource
    summary: Summary
    columns: dict[str, tuple[str, ...]]
    endings: Endings
    timing: Timing | None
    outcomes: list[CandidateOutcome]
    """The draft takes the first."""
    findings: list[str]
    """What training would make of the task."""


@dataclass(frozen=True)
class Draft:
    """What a first task holds besides its source and its outcome."""

    attributes: list[str]
    known_at_start: list[str]
    left_out: dict[str, str]
    """Attributes that it does not use, and why."""
    actions: CandidateActions


def inspect_log(given: LogSource) -> tuple[Inspection, Draft]:
    source, log = read_without_task(given)
    found = _survey(source, log)
    if not found.outcomes:
        return found, Draft([], [], {}, CandidateActions([], []))
    outcome = read_outcome(found.outcomes[0].outcome)
    if found.endings.are_sure and log.columns.timestamp and not outcome.label_column:
        source = source.model_copy(update={"finished_when": tuple(found.endings.names)})
    task = Task(name=model_name(source), log=source, outcome=outcome)
    draft = _draft(task, log, found.endings)
    task = task.model_copy(update={"features": Features(attributes=tuple(draft.attributes))})
    return replace(found, source=source, findings=_findings(task, log)), draft


def inspect_task(task: Task) -> Inspection:
    log = read_log(task.log, task.columns, known=task.outcome.activities)
    findings = [*absent_names(task, log.activities), *_findings(task, log)]
    return replace(_survey(task.log, log), findings=findings)


def model_name(source: LogSource) -> str:
    return re.sub(r"\W+", "_", source.path.name.split(".")[0])[:100] or "model"


def _survey(source: LogSource, log: EventLog) -> Inspection:
    steps = step_table(log)
    endings = find_endings(steps)
    finishing = list(source.finished_when) or (endings.names if endings.are_sure else [])
    timing = study_time(log, _finished_steps(log, steps, finishing), finishing)
    columns = {key: headers for key, headers in asdict(log.columns).items() if headers}
    outcomes = candidate_outcomes(log, steps, endings, timing)
    return Inspection(source, summarise(log), columns, endings, timing, outcomes, [])


def _finished_steps(log: EventLog, steps: pl.DataFrame, finishing: list[str]) -> pl.DataFrame:
    """Like training, without the cases from before an export's period: only the long ones are in it."""
    if not log.columns.timestamp:
        return steps
    traces = list(log.sample(SAMPLE_CASES).traces())
    finished = [trace for trace in traces if not finishing or trace.first(finishing) is not None]
    start = window_start(finished, window_end(traces))
    steps = steps.filter(pl.col("timestamp").first().over("case") >= start)
    return whole_cases_with(steps, finishing) if finishing else steps


def _draft(task: Task, log: EventLog, endings: Endings) -> Draft:
    sample = log.sample(SAMPLE_CASES)
    verdicts = judge_features(task, sample, label_cases(task, sample.traces()).cases)
    attributes = [name for name, reason in verdicts.items() if not reason]
    has_processing_times = log.events["start"].is_not_null().any()
    return Draft(
        attributes,
        constant_in_a_case(sample, attributes) if has_processing_times else [],
        {name: reason for name, reason in verdicts.items() if reason},
        candidate_actions(
            log.sample(CASES_FOR_ACTIONS), endings.names, list(task.outcome.endings), attributes
        ),
    )


def _findings(task: Task, log: EventLog, cases: int = SAMPLE_CASES) -> list[str]:
    sample = log.sample(cases)
    whole = sample.case_count == log.case_count
    try:
        labelled = checked_cases(task, sample)
    except CounterflowError as error:
        # A sample may just lack a rare outcome, so only the whole log can refuse a task.
        return (
            [f"Training would refuse this task. {error}"] if whole else _findings(task, log, log.case_count)
        )
    used, undesired = len(labelled.cases), sum(case.undesired for case in labelled.cases)
    among = f"the {log.case_count:,} cases" if whole else f"a sample of {sample.case_count:,} cases"
    findings = [f"Of {among}, training would use {used:,}, and {undesired:,} of those are undesired."]
    if still_open := sum(case.undesired and not case.trace.finished for case in labelled.cases):
        findings.append(
            f"Of the undesired, {still_open:,} never finish. Does `finished_when` lack an ending?"
        )
    return findings + [
        f"It would leave out {count:,}: {reason}." for reason, count in labelled.dropped.items()
    ]
