"""From a torch module to ONNX."""

import io
import warnings
from collections.abc import Mapping

import torch


def export_onnx(
    module: torch.nn.Module, example: Mapping[str, torch.Tensor], free_axes: Mapping[str, int]
) -> bytes:
    """Export `module(*example.values())`.

    `free_axes` names every input and then every output, with how many of its leading axes may vary.
    """
    model = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter keeps an LSTM as one operator of any length, and takes under a second.
        torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            model,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=[name for name in free_axes if name not in example],
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in range(count)} for name, count in free_axes.items()
            },
            dynamo=False,
        )
    return model.getvalue()
