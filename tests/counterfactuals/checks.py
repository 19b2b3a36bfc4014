"""What tests of both methods ask of a counterfactual, from its public fields alone."""

from app.counterfactuals.explainer import RULES_FILE, STORED_RULES, Explainer
from app.declare.decl import parse_decl


def names(counterfactual):
    return tuple(event.activity for event in counterfactual.events)


def sent_again(explainer, trace, counterfactual):
    (answer,) = explainer.predictor.predict([trace._replace(events=counterfactual.events, as_of=None)])
    return answer


def edited(activities, edits):
    """A client's reading of `edits`: every position indexes the submitted trace."""
    before, own = [[] for _ in range(len(activities) + 1)], [[each] for each in activities] + [[]]
    for edit in edits:
        if edit.op != "insert":
            assert activities[edit.position] == (edit.was or edit.activity)
            own[edit.position] = [edit.activity] if edit.op == "replace" else []
        if edit.op in ("insert", "move"):
            before[edit.position if edit.to is None else edit.to].append(edit.activity)
    return tuple(each for added, kept in zip(before, own, strict=True) for each in added + kept)


def with_rules(bundle, decl):
    """The bundle's explainer, as if its task had also named these rules."""
    rules = STORED_RULES.dump_json([*parse_decl(decl), *bundle.explainer.rules.rules])
    return Explainer({**bundle.files, RULES_FILE: rules}, bundle.task, bundle.predictor)
