import numpy as np
import pytest
import safetensors.torch
import torch

from app.demo.simulator import simulate
from app.eventlog.trace import Trace
from app.networks.inference import ServedCommittee
from app.networks.inputs import Moments, read_moments
from app.networks.lstm import Committee
from app.networks.steps import tabulate
from app.prediction.predictor import Predictor

EVENTS = sorted(
    (event for trace in simulate(10, seed=3) for event in trace.events), key=lambda e: e.timestamp
)


def inputs_of(bundle, *lengths):
    encoding, count = bundle.part(Predictor).encoding, len(lengths)
    table = tabulate(
        encoding, [Trace(tuple(EVENTS[:length]), attributes={"Amount": 9e3}) for length in lengths]
    )
    moments = Moments(np.arange(count), table.length, np.zeros(count), np.zeros(count, bool))
    return read_moments(encoding, table.padded(np.arange(count)), table.started_at, moments)[0]


@pytest.mark.parametrize("length", [1, 2, 50])
def test_onnxruntime_equals_torch_alone_and_beside_a_longer_trace(demo_bundle, length):
    masks = safetensors.torch.load(demo_bundle.files["dropout.safetensors"])["masks"]
    alone = inputs_of(demo_bundle, length)
    expected = Committee.from_files(demo_bundle.files)(*map(torch.from_numpy, alone), masks).numpy()
    served = ServedCommittee(demo_bundle.files)
    for inputs in (alone, inputs_of(demo_bundle, length, 70)):
        np.testing.assert_allclose(served.run(inputs, dropout=True)[:, :, :1], expected, atol=1e-4)


def test_dropout_is_live_in_the_exported_network(demo_bundle):
    logits = ServedCommittee(demo_bundle.files).run(inputs_of(demo_bundle, 4), dropout=True)[:, 1:, 0, 0]
    assert len(np.unique(logits)) == 50
