"""What tests of both methods ask of a counterfactual, from its public fields alone."""

from itertools import pairwise

from app.bundle.parts import Parts
from app.counterfactuals.explainer import Explainer
from app.declare.decl import parse_decl
from app.declare.stored import RULES_FILE, STORED_RULES


def names(counterfactual):
    return tuple(event.activity for event in counterfactual.events)


def sent_again(explainer, trace, counterfactual):
    (answer,) = explainer.predictor.predict(
        [trace._replace(events=counterfactual.events, finished=counterfactual.finished, as_of=None)]
    )
    return answer


def space_of(explainer, trace, options):
    (answer,) = explainer.predictor.predict([trace])
    factual = explainer.factual(trace, answer, options, explainer.predictor)
    return explainer.search_space(
        factual, explainer.controllable(factual, options), options, explainer.predictor
    )


def new_unseen_transitions(explainer, trace, counterfactual):
    activities = explainer.predictor.encoding.activities
    seen = {(activities[a], activities[b]) for a, b, _ in explainer.statistics.follows if min(a, b) >= 0}
    return {*pairwise(names(counterfactual))} - seen - {*pairwise(trace.activities)}


def edited(activities, edits):
    """A client's reading of `edits`: every position indexes the submitted trace."""
    before, own = [[] for _ in range(len(activities) + 1)], [[each] for each in activities] + [[]]
    for edit in (each.as_json(int) for each in edits):
        op, position, activity = edit["op"], edit["position"], edit["activity"]
        if op != "insert":
            assert activities[position] == edit.get("was", activity)
            own[position] = [activity] if op == "replace" else []
        if op in ("insert", "move"):
            before[edit.get("to", position)].append(activity)
    return tuple(each for added, kept in zip(before, own, strict=True) for each in added + kept)


def with_rules(bundle, decl, task=None):
    """The bundle's explainer, as if its task had also named these rules."""
    rules = STORED_RULES.dump_json([*parse_decl(decl), *bundle.part(Explainer).rules.rules])
    return Parts(task or bundle.task, {**bundle.files, RULES_FILE: rules}).part(Explainer)
