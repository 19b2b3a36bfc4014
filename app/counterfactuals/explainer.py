"""A trace in, its counterfactuals out, by either method."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self

from app.arrays import Files
from app.bundle.parts import Part, Parts
from app.counterfactuals import actions, reasons
from app.counterfactuals.actions import Controllable
from app.counterfactuals.budget import Budget
from app.counterfactuals.edits import Edit
from app.counterfactuals.explanation import Counterfactual, Explanation, Method, Options
from app.counterfactuals.factual import Factual, before_ending
from app.counterfactuals.log_statistics import LogStatistics
from app.counterfactuals.results import counterfactuals, in_order
from app.counterfactuals.search.costs import CostModel
from app.counterfactuals.search.strategy import search
from app.counterfactuals.space import SearchSpace
from app.counterfactuals.variant import Variant
from app.declare.rulebook import RuleBook
from app.declare.stored import RULES_FILE, STORED_RULES
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.networks.manifold import Manifold
from app.prediction.answer import Answer
from app.prediction.predictor import Predictor
from app.recommendations.reasons import CONTROL_GROUP

if TYPE_CHECKING:
    from app.counterfactuals.revised_plus.descent import RevisedPlus

STATISTICS_FILE = "experience.json"

# Kept back from the budget, to check the results again and send them.
RESERVE_SHARE = 0.1
RESERVE_PER_EVENT = 3e-5


class Explainer(Part):
    def __init__(self, files: Files, task: Task, predictor: Predictor) -> None:
        self._files, self.task, self.predictor = files, task, predictor
        self.rules = RuleBook(STORED_RULES.validate_json(files[RULES_FILE]), task.log.resource)
        self.statistics = LogStatistics.model_validate_json(files[STATISTICS_FILE])
        self.manifold = Manifold.from_files(files)
        self.give_aways = frozenset(
            predictor.encoding.activities[each] for each in self.statistics.give_aways
        )

    @classmethod
    def load(cls, parts: Parts) -> Self:
        return cls(parts.files, parts.task, parts.part(Predictor))

    @cached_property
    def revised_plus(self) -> RevisedPlus:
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
        conformance = self.rules.report(trace)
        if self.task.log.final_steps:
            trace = self.task.log.close(trace)  # It has ended there, whether or not the request says so.
        if self.task.in_control_group(trace.case_id):
            return Explanation(answer, options.method, False, conformance, (), CONTROL_GROUP)
        if reason := reasons.not_needed(answer, trace.finished):
            return Explanation(answer, options.method, False, conformance, (), reason)

        factual = self.factual(trace, answer, options, predictor)
        controllable = self.controllable(factual, options)
        answer = answer._replace(warnings=(*answer.warnings, *controllable.warnings))
        space = self.search_space(factual, controllable, options, predictor)
        if reason := reasons.ruled_out(space):
            return Explanation(answer, options.method, False, conformance, (), reason)

        found: dict[tuple[Edit, ...], Counterfactual] = {}
        for each in (*self._without_give_aways(factual, controllable, options, predictor), space):
            variants = self._variants(each, options, budget)
            found |= {result.edits: result for result in counterfactuals(each, variants, self.rules, overall)}
        best = tuple(in_order(found.values())[: options.count])
        reason = None if best else reasons.not_found(space, budget)
        return Explanation(
            answer, options.method, budget.cut_short or overall.cut_short, conformance, best, reason
        )

    def before_ending(self, trace: Trace) -> Trace:
        return before_ending(self.task, trace, self.give_aways)

    def factual(self, trace: Trace, answer: Answer, options: Options, predictor: Predictor) -> Factual:
        before = self.before_ending(trace)
        in_hindsight = before.finished != trace.finished
        if before != trace:
            (answer,) = predictor.predict([before], options.coverage)
        return Factual(before, answer, in_hindsight)

    def controllable(self, factual: Factual, options: Options) -> Controllable:
        known = self.predictor.encoding.activities
        return actions.controllable(self.task, factual.trace, options.controllable, known, self.give_aways)

    def search_space(
        self, factual: Factual, controllable: Controllable, options: Options, predictor: Predictor
    ) -> SearchSpace:
        return SearchSpace(
            factual, predictor, self.rules, self.manifold, self.statistics, controllable, options
        )

    def _without_give_aways(
        self, factual: Factual, controllable: Controllable, options: Options, predictor: Predictor
    ) -> Iterator[SearchSpace]:
        """A listed give-away would crowd out every other edit, so the others get a search of their own."""
        others = controllable.activities - self.give_aways
        if not factual.trace.finished and others and others != controllable.activities:
            yield self.search_space(factual, controllable._replace(activities=others), options, predictor)

    def _variants(self, space: SearchSpace, options: Options, budget: Budget) -> list[Variant]:
        if options.method == "search":
            return search(CostModel(space, budget), options.count)
        return self.revised_plus.best(space, budget, options.count)
