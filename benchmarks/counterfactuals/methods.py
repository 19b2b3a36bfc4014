"""How each method is run on a log: the search through a real server, the paper's two in this process."""

import copy
import time
from statistics import fmean
from typing import NamedTuple

from app.counterfactuals.explanation import Options
from app.counterfactuals.fit.quality import Attempt, CounterfactualQuality, attempt, figures, spread
from app.counterfactuals.revised_plus.descent import RevisedPlus
from app.counterfactuals.revised_plus.starts import starts_for
from app.eventlog.trace import Event
from benchmarks.counterfactuals.ablation import revise_plus
from tests.servers import Server

UNHURRIED = Options(method="revised_plus", budget=60)
"""Every descent runs to its end, so that only the times depend on the machine."""


class Result(NamedTuple):
    figures: CounterfactualQuality
    success: float | None
    """Distinct decodings that flip the model, for each iteration of each start."""
    plausible: float | None
    """The share of those that break no rule."""


def measure(log, method, most_descents):
    if method in ("search", "typical"):
        return _through_http(log, {"typical": True} if method == "typical" else {})
    descent = log.explainer.revised_plus if method == "revised_plus" else revise_plus(log)
    explainer = copy.copy(log.explainer)
    explainer.revised_plus = watched = _Watched(descent.vae, descent.committee, descent.weights)
    chosen = log.factuals if log.name == "sepsis_2" else spread(log.factuals, most_descents)
    attempts = [attempt(explainer, trace, UNHURRIED) for trace in chosen]
    return Result(figures(explainer, attempts, log.judge), _mean(watched.success), _mean(watched.plausible))


def _through_http(log, options):
    attempts, flips = [], []
    with Server(log.bundle.path.parent) as server:

        def post(path, events):
            body = {"events": events, "finished": True} | (options if path == "/explain" else {})
            return server.client.post(path, json=body).raise_for_status().json()

        for case in log.train[:3]:  # The first requests pay for what the server loads on demand.
            post("/explain", case.trace.activities)
        for trace in log.factuals:
            began = time.perf_counter()
            found = post("/explain", trace.activities)["counterfactuals"]
            seconds = time.perf_counter() - began
            results = [tuple(Event(event["activity"]) for event in each["events"]) for each in found]
            attempts.append(Attempt(trace, [trace._replace(events=events) for events in results], seconds))
            flips += [post("/predict", each["events"])["predicted"] == "desired" for each in found]
    measured = figures(log.explainer, attempts, log.judge)._replace(flips_again=_mean(flips))
    return Result(measured, None, measured.no_violation)


class _Watched(RevisedPlus):
    """Counts the decodings before the rules sift them, for the paper's two rates."""

    def __init__(self, *parts):
        super().__init__(*parts)
        self.success, self.plausible = [], []

    def propose(self, space, budget):
        proposed = super().propose(space, budget)
        self.success.append(len(proposed) / (self.ITERATIONS * len(starts_for(space).ids)))
        if proposed:
            self.plausible.append(fmean(~space.constraints.broken(proposed).any(axis=1)))
        return proposed


def _mean(values):
    return fmean(values) if values else None
