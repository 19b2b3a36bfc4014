"""Recommendations in `train`."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
import safetensors.numpy
import torch

from app.arrays import Floats
from app.bundle.fitter import Fitted, Fitter, Quality, TrainingData
from app.bundle.parts import Parts
from app.eventlog.case import Case
from app.eventlog.task import Task
from app.labels.split import by_start
from app.networks.encoding import Encoding
from app.prediction.predictor import Predictor
from app.progress import Progress, silent
from app.recommendations.choice import WAITING
from app.recommendations.estimates import (
    DESCRIPTION,
    LATER,
    LEAST_GAIN,
    MONEY,
    NEXT_STEPS,
    OVERLAP,
    RISK,
    Description,
)
from app.recommendations.fit.decisions import read_decisions
from app.recommendations.fit.effects import Effect, fit_effect
from app.recommendations.fit.hindsight import Hindsight
from app.recommendations.fit.menu import fit_menu
from app.recommendations.fit.practice import count_overlap, fit_next_steps
from app.recommendations.fit.quality import Evidence, action_quality, describe_actions, next_step_quality
from app.recommendations.practice import Practice

MOST_EVENTS = 150_000
STAGE = "Learning what staff can do"


class RecommendationFitter(Fitter):
    def fit(self, data: TrainingData, parts: Parts, progress: Progress) -> Fitted:
        return fit_recommender(data.task, parts.part(Predictor).encoding, data.cases, progress, data.seed)

    def describe(self, quality: Quality) -> Iterator[str]:
        if figures := quality.get("recommendations"):
            yield from describe_actions(figures)


def fit_recommender(
    task: Task, encoding: Encoding, cases: Sequence[Case], progress: Progress = silent, seed: int = 0
) -> Fitted:
    progress(STAGE, 0)
    torch.manual_seed(seed)
    random, cases = np.random.default_rng(seed), _latest(cases)
    menu = fit_menu(task, encoding, cases)
    decisions, columns = read_decisions(task, encoding, menu, cases, random)
    next_steps, chances = fit_next_steps(menu, decisions)
    practice = Practice.of(menu, chances)
    overlap = count_overlap(menu, decisions, practice)
    possible = overlap.evidence(decisions.last_activity, practice)[1] & decisions.unsettled[:, None]
    worth = decisions.money - task.value.stake * decisions.undesired
    least = LEAST_GAIN * float(np.nanstd(worth))
    description = Description(menu=menu, columns=columns.kept.tolist(), least_gain=least)
    progress(STAGE, 0.3)

    def effect_on(result: Floats) -> Effect:
        return fit_effect(decisions, columns, result, practice, possible, random)

    effects = {RISK: effect_on(decisions.undesired)} if possible.any() else {}
    if effects and np.nanstd(decisions.money):
        effects[MONEY] = effect_on(decisions.money)
    progress(STAGE, 0.7)
    if effects:
        hindsight = Hindsight(decisions, practice, effects, task.value.stake, possible)
        description.trade_offs = np.flatnonzero(hindsight.trade_offs(least)).tolist()
        if menu.controllable and possible[:, WAITING].any():
            effects[LATER] = effect_on(hindsight.later_gains(description.bar))
    progress(STAGE, 1)

    files = {
        DESCRIPTION: description.model_dump_json().encode(),
        f"{NEXT_STEPS}.onnx": next_steps.to_onnx(),
        f"{OVERLAP}.safetensors": safetensors.numpy.save(overlap._asdict()),
    }
    for name, effect in effects.items():
        files[f"{name}.onnx"] = effect.network.to_onnx()
        files[f"{name}.safetensors"] = safetensors.numpy.save(effect.terms._asdict())
    surprises = {name: effect.surprise for name, effect in effects.items()}
    evidence = Evidence(decisions, practice, possible, surprises.get(RISK), surprises.get(MONEY))
    quality = {**next_step_quality(menu, decisions, chances), **action_quality(task, evidence)}
    return Fitted(files, {"recommendations": quality})


def _latest(cases: Sequence[Case]) -> list[Case]:
    newest_first = by_start(cases)[::-1]
    totals = accumulate((len(case.trace.events) for case in newest_first), initial=0)
    return [case for case, before in zip(newest_first, totals, strict=False) if before < MOST_EVENTS]
