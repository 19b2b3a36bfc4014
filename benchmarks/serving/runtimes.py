"""MLServer's runtimes: the predictor's network alone, and all that /predict works out."""

from pathlib import Path

import numpy as np
import orjson
import safetensors.numpy
from mlserver import MLModel
from mlserver.codecs import NumpyCodec, StringCodec
from mlserver.types import InferenceRequest, InferenceResponse

from app.bundle.bundle import load_bundle
from app.networks.runtime import open_session
from app.prediction.flat import flat_answer
from app.prediction.predictor import Predictor
from app.prediction.questions import read_trace
from app.prediction.schemas import TraceIn
from app.service.serialise import to_json


class Network(MLModel):
    async def load(self) -> bool:
        files = load_bundle(Path(self.settings.parameters.uri)).files
        self.session = open_session(files["predictor.onnx"])
        self.masks = safetensors.numpy.load(files["dropout.safetensors"])["masks"]
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        feed = {tensor.name: NumpyCodec.decode_input(tensor) for tensor in payload.inputs}
        samples = self.session.run(None, feed | {"masks": self.masks})[0]
        spread = np.stack([samples.mean(axis=(0, 1)), samples.std(axis=(0, 1))])
        return InferenceResponse(model_name=self.name, outputs=[NumpyCodec.encode_output("spread", spread)])


class Answers(MLModel):
    async def load(self) -> bool:
        self.bundle = load_bundle(Path(self.settings.parameters.uri))
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        bodies = (TraceIn.model_validate(orjson.loads(text)) for text in payload.inputs[0].data)
        answers = self.bundle.part(Predictor).predict([read_trace(body, self.bundle)[0] for body in bodies])
        texts = [to_json(flat_answer(answer)) for answer in answers]
        output = StringCodec.encode_output("answer", texts, use_bytes=False)
        return InferenceResponse(model_name=self.name, outputs=[output])
