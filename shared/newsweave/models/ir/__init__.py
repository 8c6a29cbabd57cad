"""Chat models in OpenVINO's intermediate representation (IR): their export, its cache, and generation."""

import sys
from typing import Any, cast

# OpenVINO reports its import to its makers, unless it finds this package missing.
cast(dict[str, Any], sys.modules)["openvino_telemetry"] = None

MODEL_FILE = "openvino_model.xml"
# For a prompt and its reply. The KV cache is sized for it.
CONTEXT_TOKENS = 4096


class NotExportable(Exception):
    """The model does something that an exported graph would not."""
