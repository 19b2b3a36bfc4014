"""The committee as it is served: through onnxruntime, with the bundle's fixed dropout masks."""

import numpy as np
import safetensors.numpy

from app.arrays import Files, Floats
from app.networks.inputs import Inputs
from app.networks.runtime import open_session

PER_MOMENT = ("last_step", "activity_counts", "tokens", "summary")


class ServedCommittee:
    def __init__(self, files: Files) -> None:
        self._session = open_session(files["predictor.onnx"])
        self._masks = safetensors.numpy.load(files["dropout.safetensors"])["masks"]

    def blank(self, moments: int) -> Floats:
        """In place of outputs that nothing will read."""
        return np.zeros((self._masks.shape[1], 2, moments, self._session.get_outputs()[0].shape[-1]))

    def run(self, inputs: Inputs, *, dropout: bool) -> Floats:
        """[member, sample, moment, output]. Sample 0 is the pass without dropout."""
        masks = self._masks if dropout else self._masks[:1]
        feed = inputs._asdict()
        moments = len(inputs.last_step)
        if moments == 1:
            # A single row takes another kernel, whose rounding would make an answer depend on its batch.
            feed |= {name: feed[name].repeat(2, axis=0) for name in PER_MOMENT}
        outputs: Floats = self._session.run(None, feed | {"masks": masks})[0][:, :, :moments]
        return outputs.astype(np.float64)
