"""Later cases asked about as they run, with each one's outcome reported when it ends."""

from collections import defaultdict

import numpy as np

from app.prediction.adaptation import History, adapt

REFRESHES = 40
"""The service recalibrates within a minute of a report. Here it is done this often, which is less kind."""


def replay(predictor, cases, prefixes):
    """An answer for each prefix, calibrated on what was known before it was asked."""
    asked_at = np.array([prefix.trace.events[-1].timestamp for prefix in prefixes])
    answers, evidence = {}, defaultdict(list)
    for turn in np.array_split(asked_at.argsort(kind="stable"), min(REFRESHES, len(prefixes))):
        adapted = predictor.adapted(adapt(predictor, _histories(cases, evidence, now=asked_at[turn[0]])))
        for index, answer in zip(turn, adapted.predict([prefixes[each].trace for each in turn]), strict=True):
            answers[index] = answer
            if answer.evidence:
                evidence[prefixes[index].case].append(answer.evidence)
    return [answers[index] for index in range(len(prefixes))]


def _histories(cases, evidence, now):
    ended = {index for index in evidence if (cases[index].ended_at or np.inf) < now}
    return [
        History(own, *((cases[index].undesired, cases[index].ended_at) if index in ended else (None, None)))
        for index, own in evidence.items()
    ]
