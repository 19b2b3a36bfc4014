"""How training tells its caller where it is."""

from collections.abc import Callable

type Progress = Callable[[str, float], None]
"""Called with a stage's name and the share of it that is done."""


def silent(stage: str, done: float) -> None:
    pass
