"""Uncertainty profiles: an interval's width beside the widths seen in calibration."""

from typing import Literal, NamedTuple

import numpy as np

from app.arrays import Floats

Profile = Literal["low", "medium", "high"]


class Profiles(NamedTuple):
    narrow: float
    wide: float

    @classmethod
    def fit(cls, widths: Floats) -> Profiles:
        return cls(*np.quantile(widths, [0.25, 0.75]).tolist())

    def of(self, widths: Floats) -> list[Profile]:
        return [
            "low" if width <= self.narrow else "high" if width > self.wide else "medium"
            for width in widths.tolist()
        ]
