"""The predictor's network as an MLServer runtime. It runs in MLServer's environment, not in ours."""

import numpy as np
import onnxruntime
import safetensors.numpy
from mlserver import MLModel
from mlserver.codecs import NumpyCodec
from mlserver.types import InferenceRequest, InferenceResponse


class Network(MLModel):
    async def load(self) -> bool:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession("predictor.onnx", options)
        self.masks = safetensors.numpy.load_file("dropout.safetensors")["masks"]
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        feed = {tensor.name: NumpyCodec.decode_input(tensor) for tensor in payload.inputs}
        samples = self.session.run(None, feed | {"masks": self.masks})[0]
        spread = np.stack([samples.mean(axis=(0, 1)), samples.std(axis=(0, 1))])
        return InferenceResponse(model_name=self.name, outputs=[NumpyCodec.encode_output("spread", spread)])
