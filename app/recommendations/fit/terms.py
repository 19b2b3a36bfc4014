"""Choosing the terms of each arm's effect, by the R-learner's loss (Nie and Wager, 2021).

It explains the surprise in a result by the surprise in the choice. Since both are measured against what
the whole prefix foretold, an arm gets no credit or blame for the cases that it is usually given.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from app.arrays import Floats, Ints
from app.recommendations.effects import ONE, RESAMPLES, Layout, Terms
from app.recommendations.fit.candidates import Candidates
from app.recommendations.fit.network import FOLDS

MOST_FACTORS = 3
ROUNDS = 4
SHORTLIST = 6
KEPT_FROM = 2.0
"""A term is dropped once it stands fewer standard errors from zero."""
RIDGE = 0.3
ROWS_AN_ARM = 4000


class Term(NamedTuple):
    arm: int
    factors: tuple[int, ...] = ()


class Surprises(NamedTuple):
    case: Ints
    weight: Floats
    factors: Floats
    in_choice: Floats
    """[row, arm]: whether it was taken, less the chance that it would be."""
    in_result: Floats


def telling_rows(surprise: Floats, most: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """A sample, with how many rows each stands for. An expected choice says little, and is seldom drawn."""
    chance = np.minimum(1, 50 * surprise)
    while chance.sum() > most:
        surprise = surprise * 0.8
        chance = np.minimum(1, 50 * surprise)
    rows = np.flatnonzero(random.random(len(chance)) < chance)
    return rows, 1 / chance[rows]


def fit_terms(
    data: Surprises, candidates: dict[int, Candidates], layout: Layout, random: np.random.Generator
) -> Terms:
    """Each resample weights the cases afresh (a Bayesian bootstrap), and chooses its own terms."""
    search = _Search(data, candidates, random)
    terms: list[Term] = []
    coefficients, starts = [], np.zeros((RESAMPLES, data.in_choice.shape[1]), int)
    # Having no term is no proof of having no effect, so resamples also differ by the error of a mean effect.
    doubt = search.mean_effect_errors()
    for resample in range(RESAMPLES):
        weight = data.weight * random.exponential(size=int(data.case.max()) + 1)[data.case]
        chosen = search.choose(weight)
        fitted = dict(zip(chosen, search.solve(chosen, weight)[0], strict=True))
        for arm, error in enumerate(doubt):
            own = [(term, value) for term, value in fitted.items() if term.arm == arm]
            # The sign alternates at a pace of the arm's own, so that arms do not err together.
            own.append((Term(arm), error * (-1) ** (resample >> arm % 4)))
            starts[resample, arm] = len(terms)
            terms += [
                Term(arm, tuple(layout.of_member(each, resample % FOLDS) for each in term.factors))
                for term, _ in own
            ]
            coefficients += [value for _, value in own]
    padded = [(*term.factors, *[ONE] * (MOST_FACTORS - len(term.factors))) for term in terms]
    return Terms(np.array(padded), np.array(coefficients, np.float32), starts)


class _Search:
    def __init__(
        self, data: Surprises, candidates: dict[int, Candidates], random: np.random.Generator
    ) -> None:
        self.data, self.candidates, self.arms = data, candidates, list(candidates)
        self.rows = {arm: telling_rows(abs(data.in_choice[:, arm]), ROWS_AN_ARM, random) for arm in self.arms}
        self.factors = {arm: data.factors[:, candidates[arm].factors][self.rows[arm][0]] for arm in self.arms}
        rows = np.arange(len(data.case))
        self.by_case = sparse.csr_array((np.ones(len(rows)), (data.case, rows)))

    def column(self, term: Term, rows: Ints | slice = slice(None)) -> Floats:
        return np.asarray(
            self.data.in_choice[rows, term.arm] * self.data.factors[:, term.factors][rows].prod(axis=1)
        )

    def solve(self, terms: list[Term], weight: Floats) -> tuple[Floats, Floats, Floats]:
        """Coefficients, their standard errors by case, and what is left to explain."""
        design = np.array([self.column(term) for term in terms]).reshape(len(terms), len(weight)).T
        inverse = np.linalg.inv(design.T * weight @ design + RIDGE * np.eye(len(terms)))
        coefficients = inverse @ (design.T @ (weight * self.data.in_result))
        left = self.data.in_result - design @ coefficients
        influence = self.by_case @ (design * (np.sqrt(weight * self.data.weight) * left)[:, None]) @ inverse
        return coefficients, np.sqrt((influence**2).sum(axis=0)) + 1e-9, left

    def mean_effect_errors(self) -> Floats:
        errors = np.zeros(self.data.in_choice.shape[1])
        for arm in self.arms:
            errors[arm] = self.solve([Term(arm)], self.data.weight)[1][0]
        return errors

    def choose(self, weight: Floats) -> list[Term]:
        """Each round adds the best term of each arm that still has one, and drops those it makes needless."""
        terms: list[Term] = []
        growing, left = self.arms, self.data.in_result
        for _ in range(ROUNDS):
            own = {arm: [term for term in terms if term.arm == arm] for arm in growing}
            added = [term for arm in growing if (term := self._best(arm, own[arm], weight, left))]
            terms += added
            while terms:
                coefficients, errors, left = self.solve(terms, weight)
                if (strength := abs(coefficients) / errors).min() >= KEPT_FROM:
                    break
                terms.pop(strength.argmin())
            growing = [term.arm for term in added if term in terms]
        return terms

    def _best(self, arm: int, own: list[Term], weight: Floats, left: Floats) -> Term | None:
        """A new factor, alone or times one of the arm's terms, that explains more than chance would."""
        rows, stands_for = self.rows[arm]
        ids, hurdle = self.candidates[arm]
        factors, weight, left = self.factors[arm], weight[rows] * stands_for, left[rows]
        parents = [Term(arm), *(term for term in own if len(term.factors) < MOST_FACTORS)]
        columns = np.array([self.column(term, rows) for term in parents], np.float32)
        known = np.array([self.column(term, rows) for term in own]).reshape(len(own), len(rows))
        known = np.linalg.qr((known * np.sqrt(weight)).T)[0].T.astype(np.float32)
        columns *= np.sqrt(weight, dtype=np.float32)
        left = (left * np.sqrt(weight)).astype(np.float32)
        left -= left @ known.T @ known

        shared = (columns[:, None] * known) @ factors
        size = np.maximum(columns**2 @ factors**2 - (shared**2).sum(axis=1), 0) + RIDGE
        explained = (columns * left) @ factors
        surprise = self.data.in_choice[rows, arm] ** 2
        variance = size * (surprise @ left**2 + 1e-9) / (surprise @ weight + 1e-9)
        shortlist = np.argsort(hurdle - explained**2 / variance, axis=None)[:SHORTLIST]
        parent, factor = np.unravel_index(shortlist, size.shape)

        # Moments of one case share its result, so the shortlist is judged again with each case as one.
        new = columns[parent] * factors[:, factor].T - shared[parent, :, factor] @ known
        slope = (explained / size)[parent, factor, None]
        influence = new * (left - slope * new) * np.sqrt(self.data.weight[rows] * stands_for / weight)
        by_case = ((self.by_case[:, rows] @ influence.T) ** 2).sum(axis=0)
        merit = (
            explained[parent, factor] ** 2 / np.maximum(by_case, variance[parent, factor]) - hurdle[factor]
        )
        best = merit.argmax()
        return (
            Term(arm, (*parents[parent[best]].factors, int(ids[factor[best]]))) if merit[best] > 0 else None
        )
