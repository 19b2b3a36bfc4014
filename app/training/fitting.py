"""Running every capability's fitter, on two cores."""

from typing import Any

import loky
import torch

from app.bundle.fitter import Fitted, Fitter, TrainingData
from app.bundle.parts import Parts
from app.capabilities import CAPABILITIES
from app.progress import Progress

_data: TrainingData


def fit_all(data: TrainingData, progress: Progress) -> Fitted:
    fitters = [capability.load_fitter() for capability in CAPABILITIES]
    files: dict[str, bytes] = {}
    quality: dict[str, Any] = {}
    torch.set_num_threads(1)
    other_core = loky.ProcessPoolExecutor(1, initializer=_adopt, initargs=(data,))
    try:
        alongside = [other_core.submit(_fit_alongside, fitter) for fitter in fitters]
        for fitter, running in zip(fitters, alongside, strict=True):
            for fitted in (fitter.fit(data, Parts(data.task, dict(files)), progress), running.result()):
                files |= fitted.files
                quality |= fitted.quality
    finally:
        other_core.shutdown(kill_workers=True)
    return Fitted(files, quality)


def _adopt(data: TrainingData) -> None:
    """The cases travel to the other process once, not with each job."""
    global _data
    _data = data
    torch.set_num_threads(1)


def _fit_alongside(fitter: Fitter) -> Fitted:
    return fitter.fit_alongside(_data)
