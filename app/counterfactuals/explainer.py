"""A trace in, its counterfactuals out, by either method."""

from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from app.arrays import Files
from app.counterfactuals import actions, reasons
from app.counterfactuals.alignment import Ids
from app.counterfactuals.deadline import Deadline
from app.counterfactuals.experience import Experience
from app.counterfactuals.explanation import Explanation, Method, Options
from app.counterfactuals.problem import Problem
from app.counterfactuals.results import counterfactuals
from app.counterfactuals.search.appraisal import Appraiser
from app.counterfactuals.search.strategy import search
from app.declare.rule import Rule
from app.declare.rulebook import RuleBook
from app.eventlog.task import Task
from app.eventlog.trace import Trace
from app.networks.manifold import Manifold
from app.predictor.answer import Answer, Notice
from app.predictor.predictor import Predictor

if TYPE_CHECKING:
    from app.counterfactuals.revised_plus.descent import RevisedPlus

RULES_FILE, EXPERIENCE_FILE = "rules.json", "experience.json"
STORED_RULES = TypeAdapter(list[Rule])

# Kept back from the budget, to check the results again and send them.
RESERVE_SHARE = 0.1
RESERVE_PER_EVENT = 3e-5


class Explainer:
    def __init__(self, files: Files, task: Task, predictor: Predictor) -> None:
        self._files, self.task, self.predictor = files, task, predictor
        self.rules = RuleBook(STORED_RULES.validate_json(files[RULES_FILE]))
        self.experience = Experience.model_validate_json(files[EXPERIENCE_FILE])
        self.manifold = Manifold.from_files(files)
        self.give_aways = frozenset(
            predictor.encoding.activities[each] for each in self.experience.give_aways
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
        budget = Deadline(options.budget)
        reserve = RESERVE_SHARE * options.budget + RESERVE_PER_EVENT * len(trace.events) * (1 + options.count)
        deadline = Deadline(options.budget - min(reserve, options.budget / 2))
        predictor = predictor or self.predictor
        (answer,) = predictor.predict([trace], options.coverage)
        conformance = self.rules.check(trace.activities, trace.finished)
        if reason := reasons.needless(answer, trace.finished):
            return Explanation(answer, options.method, False, conformance, (), reason)

        problem, warnings = self.problem(trace, answer, options, predictor)
        answer = answer._replace(warnings=(*answer.warnings, *warnings))
        if reason := reasons.hopeless(problem):
            return Explanation(answer, options.method, False, conformance, (), reason)
        variants = self._variants(problem, options, deadline)
        found = counterfactuals(problem, variants, self.rules, budget)
        reason = None if found else reasons.not_found(problem, deadline)
        return Explanation(
            answer, options.method, deadline.cut_short or budget.cut_short, conformance, found, reason
        )

    def problem(
        self, trace: Trace, answer: Answer, options: Options, predictor: Predictor
    ) -> tuple[Problem, list[Notice]]:
        """A trace that holds the outcome activity is explained up to it."""
        trace = self.task.outcome.before(trace)
        allowed, warnings = actions.controllable(
            self.task, trace, options.controllable, predictor.encoding.activities, self.give_aways
        )
        return Problem(trace, answer, predictor, self.rules, self.manifold, allowed, options), warnings

    def _variants(self, problem: Problem, options: Options, deadline: Deadline) -> list[Ids]:
        if options.method == "search":
            return search(Appraiser(problem, self.experience, deadline), options.count)
        return self.revised_plus.best(problem, deadline, options.count)
