"""Replaying a log's mornings: how many of the cases at the top of each day's list went on to end badly."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta, tzinfo
from statistics import fmean
from typing import Any

import numpy as np

from app.eventlog.case import Case
from app.eventlog.outcomes.deadline import Deadline
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.prediction.predictor import Predictor

MORNING = time(9)
MOST_TRACES, FEWEST_DAYS = 30_000, 5
"""A large log is judged on a sample of its days. A sample of a day's cases would have another top."""
ORDERINGS = {
    "model": "this model",
    "against": "the other model",
    "oldest_first": "oldest first",
    "time_left": "least time left",
    "random": "at random",
    "perfect": "with hindsight",
}
SIMPLE = ("oldest_first", "time_left", "random")


def replay_mornings(
    task: Task, predictors: Mapping[str, Predictor], cases: Sequence[Case], top: int
) -> dict[str, Any] | None:
    """Only mornings with more than `top` savable cases count: on the others, all orders pick the same."""
    if not cases[0].trace.timed:
        return None
    random = np.random.default_rng(0)
    # The file's order must break no tie.
    cases = [cases[index] for index in random.permutation(len(cases)).tolist()]
    starts = np.array([case.started_at for case in cases])
    ends = np.array([math.inf if case.ended_at is None else case.ended_at for case in cases])
    # After the last start the list would only drain, to the longest cases.
    mornings = _mornings(starts.min(), starts.max(), task.log.timezone)
    days: list[dict[str, Any]] = []
    examined = 0
    for morning in (mornings[index] for index in random.permutation(len(mornings))):
        now = morning.timestamp()
        running = [cases[index] for index in np.flatnonzero((starts <= now) & (now < ends))]
        savable = _savable(task, running, now)
        if len(savable) > top:
            undesired = _undesired_at_top(task, predictors, savable, top)
            days.append({"day": morning.date().isoformat(), "open": len(savable), "undesired": undesired})
        examined += len(running)
        if examined > MOST_TRACES and (len(days) >= FEWEST_DAYS or examined > 20 * MOST_TRACES):
            break
    days.sort(key=lambda day: day["day"])
    keys = days[0]["undesired"] if days else ()
    mean = {key: round(fmean(day["undesired"][key] for day in days), 2) for key in keys}
    return {"top": top, "days": days, "mean": mean, "summary": _summary(days, mean, top)}


def _mornings(first: float, last: float, zone: tzinfo) -> list[datetime]:
    begin, end = (datetime.fromtimestamp(moment, zone).date() for moment in (first, last))
    return [datetime.combine(begin + timedelta(day), MORNING, zone) for day in range((end - begin).days + 1)]


def _savable(task: Task, cases: Sequence[Case], now: float) -> list[Case]:
    """The cases as they stood, but for those that had closed or whose outcome was settled."""
    then = (case._replace(trace=_as_of(case.trace, now)) for case in cases)
    running = [case for case in then if case.trace.first(task.log.finished_when) is None]
    judgements = task.outcome.judgements([case.trace for case in running])
    return [case for case, each in zip(running, judgements, strict=True) if each.undesired is None]


def _as_of(trace: Trace, now: float) -> Trace:
    length = bisect_right(trace.events, now, key=lambda event: event.timestamp or 0.0)
    return trace.prefix(length)._replace(as_of=now)


def _undesired_at_top(
    task: Task, predictors: Mapping[str, Predictor], cases: Sequence[Case], top: int
) -> dict[str, float]:
    traces, undesired = [case.trace for case in cases], np.array([case.undesired for case in cases])
    ranks = {
        key: [-answer.probability for answer in each.predict(traces)] for key, each in predictors.items()
    }
    ranks["oldest_first"] = [case.started_at for case in cases]
    if isinstance(task.outcome, Deadline):
        ranks["time_left"] = [each.due or math.inf for each in task.outcome.judgements(traces)]
    found = {key: int(undesired[np.argsort(rank, kind="stable")[:top]].sum()) for key, rank in ranks.items()}
    return {
        **found,
        "random": round(top * float(undesired.mean()), 2),
        "perfect": min(top, int(undesired.sum())),
    }


def _summary(days: Sequence[Mapping[str, Any]], mean: Mapping[str, float], top: int) -> str:
    if not days:
        return f"No morning had more than {top} open cases that could still be saved. Try a smaller --top."
    simple = max((key for key in SIMPLE if key in mean), key=mean.__getitem__)
    lead = np.sign([day["undesired"]["model"] - day["undesired"][simple] for day in days])
    summary = (
        f"On {len(days):,} mornings with about {fmean(day['open'] for day in days):,.0f} open cases that "
        f"could still be saved, {mean['model']:.2f} of this model's top {top} went on to end badly. The best "
        f"simple order, {ORDERINGS[simple]}, found {mean[simple]:.2f}. The model found more on "
        f"{np.sum(lead > 0):,} mornings and fewer on {np.sum(lead < 0):,}."
    )
    is_ahead = mean["model"] > mean[simple]
    return summary if is_ahead else f"{summary} For choosing the day's cases, it adds nothing here."
