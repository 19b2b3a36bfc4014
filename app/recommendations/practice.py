"""What staff usually do at some moments, which is what every option is measured against."""

import numpy as np

from app.arrays import Floats, Ints
from app.recommendations.menu import Menu

TINY = 1e-12


def step_chances(logits: Floats) -> Floats:
    """The members' mean, from [member, moment, step]."""
    odds = np.exp(logits - logits.max(axis=2, keepdims=True))
    return np.asarray((odds / odds.sum(axis=2, keepdims=True)).mean(axis=0))


class Practice:
    def __init__(self, menu: Menu, arms: Floats) -> None:
        self.menu = menu
        self.arms = arms
        """[moment, arm]: the chance of each."""
        self.arises = self.arms @ menu.compared_with.T
        """[moment, option]: the chance that the choice arises: 1, unless the option is conditional."""
        self.propensity = self.arms @ menu.taken_by.T / self.arises
        """[moment, option]: the chance that staff take it, if the choice arises."""
        self.among_rivals = self.arms / (self.arms @ menu.rivals.T)
        """[moment, arm]: the same for each arm."""

    @classmethod
    def of(cls, menu: Menu, chances: Floats) -> Practice:
        """From the chance of each step."""
        return cls(menu, chances @ np.eye(len(menu.arms))[menu.arm_of_step] + TINY)

    def at(self, moments: Ints) -> Practice:
        return Practice(self.menu, self.arms[moments])

    def over_rivals(self, results: Floats) -> Floats:
        """Each arm's result, less the usual result of the arms that it competes with."""
        usual = (results * self.arms) @ self.menu.rivals.T * (self.among_rivals / self.arms)
        return np.asarray(results - usual)

    def over_others(self, results: Floats) -> Floats:
        """Each arm's result, less that of what staff would do in its place."""
        others = self.menu.rivals & ~np.eye(len(self.menu.arms), dtype=bool)
        return np.asarray(results - (results * self.arms) @ others.T / (self.arms @ others.T))

    def gains(self, results: Floats) -> Floats:
        """From each arm's result [..., moment, arm] to what each option adds to usual practice."""
        weighted = results * self.arms
        with_option = weighted @ self.menu.taken_by.T / self.propensity
        return np.asarray((with_option - weighted @ self.menu.compared_with.T) / self.arises)
