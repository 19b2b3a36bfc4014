"""What the API and the training report say about a model."""

from collections.abc import Iterable
from typing import Any

from app.bundle.bundle import Bundle
from app.service.capability import Capability

Card = dict[str, Any]


def model_card(bundle: Bundle, capabilities: Iterable[Capability]) -> Card:
    card: Card = {
        "name": bundle.name,
        "version": bundle.version,
        "trained_at": bundle.trained_at.isoformat(),
        "task": bundle.task.model_dump(mode="json"),
        "quality": bundle.quality,
    }
    for capability in capabilities:
        card |= capability.card(bundle)
    return card
