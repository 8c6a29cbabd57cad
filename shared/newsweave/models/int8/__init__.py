"""The encoder's and the checker's architectures as ONNX Runtime graphs with 8-bit weights, for CPUs.

A graph is built from a model's safetensors as it loads, so there is no converted copy to go stale, and
torch is never imported. Each sequence is computed alone, on one thread: nothing is padded,
no result depends on what else was asked, and no thread waits for another that has lost its core.
"""

import os

# ONNX Runtime reads this as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
