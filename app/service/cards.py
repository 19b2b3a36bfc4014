"""What the API and the training report say about a model."""

from collections.abc import Mapping, Sequence
from typing import Any

from typing_extensions import TypedDict

from app.bundle.bundle import Bundle
from app.declare.rule import Source
from app.predictor.flat import trace_json
from app.uncertainty.curves import Target


class Card(TypedDict):
    name: str
    version: str
    trained_at: str
    task: dict[str, Any]
    activities: list[str]
    attributes: dict[str, list[str]]
    threshold: float
    timed: bool
    processing_time: bool
    curves: Mapping[Target, Sequence[str]]
    quality: Mapping[str, Any]
    examples: list[dict[str, Any]]


class RuleCard(TypedDict):
    rule: str
    sentence: str
    source: Source


def model_card(bundle: Bundle) -> Card:
    encoding = bundle.predictor.encoding
    return {
        "name": bundle.name,
        "version": bundle.version,
        "trained_at": bundle.trained_at.isoformat(),
        "task": bundle.task.model_dump(mode="json"),
        "activities": list(encoding.activities),
        "attributes": {"numbers": list(encoding.numbers), "categories": list(encoding.categories)},
        "threshold": bundle.predictor.threshold,
        "timed": encoding.timed,
        "processing_time": bundle.processing_time is not None,
        "curves": bundle.curves.features,
        "quality": bundle.quality,
        "examples": [trace_json(trace) for trace in bundle.examples],
    }


def rule_cards(bundle: Bundle) -> list[RuleCard]:
    rules = bundle.explainer.rules.rules
    return [{"rule": rule.text, "sentence": rule.sentence, "source": rule.source} for rule in rules]
