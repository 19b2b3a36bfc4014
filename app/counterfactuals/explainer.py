"""A trace in, its counterfactuals out, by either method."""

from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from app.arrays import Files
from app.counterfactuals import actions, reasons
from app.counterfactuals.budget import Budget
from app.counterfactuals.explanation import Explanation, Method, Options
from app.counterfactuals.log_statistics import LogStatistics
from app.counterfactuals.results import counterfactuals
from app.counterfactuals.search.costs import CostModel
from app.counterfactuals.search.strategy import search
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.networks.manifold import Manifold
from app.predictor.answer import Answer, Notice
from app.predictor.predictor import Predictor

if TYPE_CHECKING:
    from app.counterfactuals.revised_plus.descent import RevisedPlus

RULES_FILE, STATISTICS_FILE = "rules.json", "experience.json"
STORED_RULES = TypeAdapter(list[Rule])

# Kept back from the budget, to check the results again and send them.
RESERVE_SHARE = 0.1
RESERVE_PER_EVENT = 3e-5


class Explainer:
    def __init__(self, files: Files, task: Task, predictor: Predictor) -> None:
        self._files, self.task, self.predictor = files, task, predictor
        self.rules = RuleBook(STORED_RULES.validate_json(files[RULES_FILE]))
        self.statistics = LogStatistics.model_validate_json(files[STATISTICS_FILE])
        self.manifold = Manifold.from_files(files)
        self.give_aways = frozenset(
            predictor.encoding.activities[each] for each in self.statistics.give_aways
        )

    @cached_property
    def revised_plus(self) -> "RevisedPlus":
        # Only a process that runs this method pays for importing torch.
        from app.counterfactuals.revised_plus.descent import RevisedPlus

        return RevisedPlus.from_files(self._files)

    def warm(self, method: Method) -> None:
        if method == "revised_plus":
            _ = self.revised_plus

    def explain(self, trace: Trace, options: Options, predictor: Predictor | None = None) -> Explanation:
        """`predictor` is the bundle's with the current calibration."""
        overall = Budget(options.budget)
        reserve = RESERVE_SHARE * options.budget + RESERVE_PER_EVENT * len(trace.events) * (1 + options.count)
        budget = Budget(options.budget - min(reserve, options.budget / 2))
        predictor = predictor or self.predictor
        (answer,) = predictor.predict([trace], options.coverage)
        conformance = self.rules.check(trace.activities, trace.finished)
        if reason := reasons.not_needed(answer, trace.finished):
            return Explanation(answer, options.method, False, conformance, (), reason)

        space, warnings = self.search_space(trace, answer, options, predictor)
        answer = answer._replace(warnings=(*answer.warnings, *warnings))
        if reason := reasons.ruled_out(space):
            return Explanation(answer, options.method, False, conformance, (), reason)
        variants = self._variants(space, options, budget)
        found = counterfactuals(space, variants, self.rules, overall)
        reason = None if found else reasons.not_found(space, budget)
        return Explanation(
            answer, options.method, budget.cut_short or overall.cut_short, conformance, found, reason
        )

    def search_space(
        self, trace: Trace, answer: Answer, options: Options, predictor: Predictor
    ) -> tuple[SearchSpace, list[Notice]]:
        """A trace that holds the outcome activity is explained up to it."""
        trace = self.task.outcome.before(trace)
        allowed, warnings = actions.controllable(
            self.task, trace, options.controllable, predictor.encoding.activities, self.give_aways
        )
        return SearchSpace(trace, answer, predictor, self.rules, self.manifold, allowed, options), warnings

    def _variants(self, space: SearchSpace, options: Options, budget: Budget) -> list[Variant]:
        if options.method == "search":
            return search(CostModel(space, self.statistics, budget), options.count)
        return self.revised_plus.best(space, budget, options.count)
