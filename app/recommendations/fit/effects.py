"""Fitting how the arms change one result of a case: its risk, or its money."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from app.arrays import Bools, Floats
from app.recommendations.effects import Layout, Terms, by_arm, factors
from app.recommendations.fit.candidates import candidates_by_arm
from app.recommendations.fit.decisions import Columns, Decisions
from app.recommendations.fit.network import Ensemble
from app.recommendations.fit.terms import Surprises, fit_terms, telling_rows
from app.recommendations.practice import Practice

WIDTH = 32
LASSO = 0.12
EXPECTED_CHOICE = 0.15
"""The weight of a moment at which staff did as was foreseen; one at which they did not has 1 more."""
NO_CHOICE = 0.2
MOST_ROWS = 30_000


class Effect(NamedTuple):
    network: Ensemble
    terms: Terms
    """In the result's own unit."""
    results: Floats
    """[moment, arm]: the network's held-out estimates, in standard deviations."""
    surprise: Floats
    """[moment]: the result, less what the prefix foretold."""


def _balancing_weights(decisions: Decisions, practice: Practice) -> Floats:
    """Overlap weights (Li and others, 2018): the cases that took an arm then look like those that left it."""
    foreseen = practice.arms[np.arange(len(decisions.step)), practice.menu.arm_of_step[decisions.step]]
    return np.asarray(decisions.weight * decisions.unsettled * (EXPECTED_CHOICE + 1 - foreseen))


def fit_effect(
    decisions: Decisions,
    columns: Columns,
    result: Floats,
    practice: Practice,
    possible: Bools,
    random: np.random.Generator,
) -> Effect:
    menu, known = practice.menu, decisions.unsettled & ~np.isnan(result)
    scale = float(result[known].std()) or 1.0
    result = np.where(known, result / scale, 0)
    arm, has_choice = menu.arm_of_step[decisions.step], possible.any(axis=1)

    network = Ensemble(decisions, WIDTH, 1 + len(menu.arms))
    with torch.no_grad():
        network.biases[-1][..., 0] = result[known].mean()
    weight = _balancing_weights(decisions, practice) * known * np.where(has_choice, 1, NO_CHOICE)
    taken, target = torch.from_numpy(arm), torch.from_numpy(result).float()

    def loss(outputs: Tensor, rows: Tensor) -> Tensor:
        return (
            outputs[..., 0] + outputs[..., 1:].gather(2, taken[rows, None])[..., 0] - target[rows]
        ).square()

    network.fit(decisions, weight, loss, LASSO / np.sqrt(decisions.case.max() + 1))
    results = by_arm(network.held_out(decisions))

    in_choice = ((arm[:, None] == np.arange(len(menu.arms))) - practice.among_rivals) * menu.rivals.T[arm]
    in_result = result - (results * practice.arms).sum(axis=1)
    layout = Layout(len(columns.kept), len(menu.arms))
    candidates = candidates_by_arm(menu, layout, columns)
    rows, stands_for = telling_rows(
        abs(in_choice[:, list(candidates)]).max(axis=1) * (known & has_choice), MOST_ROWS, random
    )
    data = Surprises(
        case=decisions.case[rows],
        weight=decisions.weight[rows] * stands_for,
        factors=np.asfortranarray(
            factors(decisions.features.numpy()[rows], results[None, rows], practice.at(rows))
        ),
        in_choice=np.asfortranarray(in_choice[rows]),
        in_result=in_result[rows],
    )
    terms = fit_terms(data, candidates, layout, random)
    return Effect(
        network, terms._replace(coefficients=terms.coefficients * scale), results, in_result * scale
    )
