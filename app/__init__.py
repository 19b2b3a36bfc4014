"""Counterflow: predictive process monitoring with counterfactuals and uncertainty."""

import os

# onnxruntime would otherwise keep a device id and report its use to Microsoft. It reads this on import.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
