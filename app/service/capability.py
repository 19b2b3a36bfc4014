"""What a capability adds to counterflow. Each folder's `capability.py` holds one of these."""

import pkgutil
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fastapi import APIRouter

from app.bundle.bundle import Bundle
from app.bundle.fitter import Fitter
from app.bundle.parts import Part
from app.service.service import Component

JsonObject = Mapping[str, Any]


def _nothing(_: Bundle) -> JsonObject:
    return {}


class Capability(NamedTuple):
    router: APIRouter
    parts: Sequence[type[Part]] = ()
    """They are loaded before a model is served."""
    fitter: str = "app.bundle.fitter:Fitter"
    """As `module:class`, so that a server never imports what training needs."""
    components: Sequence[type[Component]] = ()
    card: Callable[[Bundle], JsonObject] = _nothing
    """Keys for the model's card."""
    examples: Callable[[Bundle], JsonObject] = _nothing
    """For the API's reference: each route's path, with a body or with parameters that work as they stand."""
    complete_body: Callable[[Any], Awaitable[None]] | None = None
    """It is given each `ApiRequest` to any route that is not a GET, before the body is validated."""

    def load_fitter(self) -> Fitter:
        fitter: Fitter = pkgutil.resolve_name(self.fitter)()
        return fitter
