"""Later cases asked about as they run, with each one's outcome reported when it ends."""

from collections import defaultdict

import numpy as np

from app.prediction.adaptation import History, adapt

REFRESHES = 40
"""The service recalibrates within a minute of a report. Here it is done this often, which is less kind."""


def replay(predictor, cases, prefixes, delays=None):
    """An answer for each prefix, calibrated on what was known before; and whether its risk was corrected.

    `delays` puts each case off by so many seconds. The model still reads the case's own dates.
    """
    delays = np.zeros(len(cases)) if delays is None else delays
    asked_at = np.array([prefix.trace.events[-1].timestamp + delays[prefix.case] for prefix in prefixes])
    answers, corrected, evidence = {}, np.zeros(len(prefixes), bool), defaultdict(list)
    for turn in np.array_split(asked_at.argsort(kind="stable"), min(REFRESHES, len(prefixes))):
        now = asked_at[turn[0]]
        state = adapt(predictor, [_history(cases[at], own, delays[at], now) for at, own in evidence.items()])
        corrected[turn] = "shift" in state
        given = predictor.adapted(state).predict([prefixes[index].trace for index in turn])
        for index, answer in zip(turn, given, strict=True):
            answers[index], case = answer, prefixes[index].case
            if answer.evidence:
                clock = {"started_at": cases[case].started_at + delays[case], "asked_at": asked_at[index]}
                evidence[case].append(answer.evidence._replace(**clock))
    return [answers[index] for index in range(len(prefixes))], corrected


def _history(case, evidence, delay, now):
    """A case that never ends is reported once its outcome is settled and its last event is past."""
    if max(case.trace.events[-1].timestamp, case.trace.as_of or 0) + delay >= now:
        return History(evidence, None, None)
    return History(evidence, case.undesired, case.ended_at and case.ended_at + delay)
