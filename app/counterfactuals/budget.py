"""The time that a search has left."""

import time


class Budget:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self.cut_short = False

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def spent(self) -> bool:
        """Ask only before work that you would otherwise do: a yes marks the answer as truncated."""
        self.cut_short = self.cut_short or self.left <= 0
        return self.cut_short
