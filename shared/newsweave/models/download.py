"""Finds a model's files, by folder or by hub name."""

import logging
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError

from newsweave.config.errors import SetupError

log = logging.getLogger(__name__)
# Weights come only as safetensors, which cannot run code when they load.
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*"]


def model_folder(name: str, setting: str) -> str:
    """Downloads once, with progress bars, and then works offline. Raises `SetupError`."""
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    try:
        return _snapshot(name)
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise SetupError(
            f"Cannot download the model {name}: {cause}\nCheck the name, the free disk space and the "
            f"connection to huggingface.co, or copy the model to a folder and "
            f"set NEWSWEAVE_{setting.upper()} to it."
        ) from error


def _snapshot(name: str) -> str:
    try:
        return snapshot_download(
            name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES, local_files_only=True
        )
    except LocalEntryNotFoundError:
        log.info("Downloading %s", name)
        return snapshot_download(name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES)
