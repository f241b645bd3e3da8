"""Text classification: normalisation, ensemble members, posterior sampling, packs and training."""

import os

# ONNX Runtime sends telemetry unless this variable is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
