"""The fitted models as a bundle holds them, and what they estimate at a batch of moments."""

from typing import NamedTuple

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from app.arrays import Bools, Files, Floats, Ints
from app.networks.runtime import open_session
from app.recommendations.choice import Bar
from app.recommendations.effects import RESAMPLES, Terms, by_arm, factors
from app.recommendations.features import Described
from app.recommendations.menu import Menu
from app.recommendations.overlap import Overlap
from app.recommendations.practice import Practice, step_chances

DESCRIPTION = "recommendations.json"
NEXT_STEPS, OVERLAP = "next_steps", "overlap"
EFFECTS = RISK, MONEY, LATER = "risk_effects", "money_effects", "later_effects"
LEAST_GAIN = 0.08
"""In standard deviations of the cases' worth. A smaller gain is within the bias of an estimate from a log."""


class Description(BaseModel):
    menu: Menu
    columns: list[int]
    """Of the features that `describe` gives, those that the models read."""
    least_gain: float
    trade_offs: list[int] = []
    """Among the menu's options."""

    @property
    def bar(self) -> Bar:
        return Bar(self.least_gain, np.isin(range(len(self.menu.options)), self.trade_offs))


class Estimates(NamedTuple):
    """What each option changes, against usual practice."""

    risk: Floats
    """[resample, moment, option]"""
    money: Floats
    later: Floats
    """On what the case's next piece of advice will gain."""
    cost: Floats
    """[moment, option]"""
    evidence: Ints
    possible: Bools


class Estimator:
    def __init__(self, files: Files) -> None:
        description = Description.model_validate_json(files[DESCRIPTION])
        self.menu, self.bar = description.menu, description.bar
        self._columns = np.array(description.columns)
        self._networks = {
            name: open_session(files[f"{name}.onnx"])
            for name in (NEXT_STEPS, *EFFECTS)
            if f"{name}.onnx" in files
        }
        arrays = {
            name: safetensors.numpy.load(files[f"{name}.safetensors"])
            for name in (OVERLAP, *EFFECTS)
            if f"{name}.safetensors" in files
        }
        self._overlap = Overlap(**arrays.pop(OVERLAP))
        self._terms = {name: Terms(**own) for name, own in arrays.items()}

    def step_chances(self, described: Described) -> Floats:
        return step_chances(self._run(NEXT_STEPS, described.features[:, self._columns]))

    def estimate(self, described: Described, chances: Floats) -> Estimates:
        features, practice = described.features[:, self._columns], Practice.of(self.menu, chances)
        nothing = np.zeros(practice.propensity.shape)

        def effects(name: str) -> Floats:
            if name not in self._terms:
                return np.broadcast_to(nothing, (RESAMPLES, *nothing.shape))
            return self._terms[name].gains(
                factors(features, by_arm(self._run(name, features)), practice), practice
            )

        evidence, possible = self._overlap.evidence(described.last_activity, practice)
        cost = practice.gains(self.menu.arm_costs)
        return Estimates(effects(RISK), effects(MONEY), effects(LATER), cost, evidence, possible)

    def _run(self, name: str, features: Floats) -> Floats:
        outputs: Floats = self._networks[name].run(None, {"features": features})[0]
        return outputs
