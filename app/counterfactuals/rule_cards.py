"""A model's rules, as the API and the training report list them."""

from typing import TypedDict

from app.bundle.bundle import Bundle
from app.counterfactuals.explainer import Explainer
from app.declare.rule import Source


class RuleCard(TypedDict):
    rule: str
    sentence: str
    source: Source


def rule_cards(bundle: Bundle) -> list[RuleCard]:
    rules = bundle.part(Explainer).rules.rules
    return [{"rule": rule.text, "sentence": rule.sentence, "source": rule.source} for rule in rules]
