"""Finds a model's files, by folder or by hub name."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import list_repo_tree, snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils import filter_repo_objects  # type: ignore[attr-defined]

from newsweave.config.errors import SetupError

log = logging.getLogger(__name__)
# Weights come only as safetensors, which cannot run code when they load.
_FILES = ["*.json", "*.txt", "*.model", "*.jinja", "*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "original/*", "consolidated*"]
# Every model has one file of each kind.
_PARTS = {
    "config.json": ["config.json", "modules.json"],
    "weights as safetensors": ["*.safetensors"],
    "tokenizer": ["tokenizer.json", "vocab.*", "*.model"],
}


def model_folder(name: str, setting: str, check_size: Callable[[int], None] = lambda _: None) -> str:
    """Downloads once, with progress bars, and then works offline. Raises `SetupError`.

    So may `check_size`, which is given the model's size in bytes before any download.
    """
    if (folder := Path(name).expanduser()).is_dir():
        if missing := _missing_shards(folder):
            raise SetupError(f"The model in {folder} lacks {', '.join(missing)}. Copy it again.")
        return str(folder)
    try:
        return str(_cached(name) or _download(name, check_size))
    except SetupError:
        raise
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise SetupError(
            f"Cannot download the model {name}: {cause}\nCheck the name, the free disk space and the "
            f"connection to huggingface.co, or copy the model to a folder and "
            f"set NEWSWEAVE_{setting.upper()} to it."
        ) from error


def _cached(name: str) -> Path | None:
    with suppress(LocalEntryNotFoundError):
        folder = _snapshot(name, offline=True)
        # The library checks a snapshot against its list of the repository's files. Without that list, as
        # when only a tokenizer was ever loaded, it takes whatever is there for the whole.
        if (folder.parents[1] / "trees" / f"{folder.name}.json").exists() and not _missing(folder):
            return folder
    return None


def _download(name: str, check_size: Callable[[int], None]) -> Path:
    """Fetches what the cache lacks. If the hub is out of reach, the library gives what the cache has."""
    if size := _size(name):
        check_size(size)
        log.info("Downloading %s (%.1f GB)", name, size / 1e9)
    folder = _snapshot(name, offline=False)
    if missing := _missing(folder):
        raise FileNotFoundError(f"it lacks {', '.join(missing)}")
    return folder


def _size(name: str) -> int:
    """0 if the hub does not say. The download then reports why."""
    with suppress(Exception):
        sizes = {each.path: getattr(each, "size", 0) for each in list_repo_tree(name)}
        return sum(
            sizes[path]
            for path in filter_repo_objects(sizes, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES)
        )
    return 0


def _snapshot(name: str, *, offline: bool) -> Path:
    return Path(
        snapshot_download(
            name, allow_patterns=_FILES, ignore_patterns=_OTHER_RUNTIMES, local_files_only=offline
        )
    )


def _missing(folder: Path) -> list[str]:
    def has(pattern: str) -> bool:
        return any(path.exists() for path in folder.rglob(pattern))

    return [part for part, patterns in _PARTS.items() if not any(map(has, patterns))] + _missing_shards(
        folder
    )


def _missing_shards(folder: Path) -> list[str]:
    index = folder / "model.safetensors.index.json"
    if (folder / "model.safetensors").exists():
        return []
    if not index.exists():
        return [index.name] if any(folder.glob("model-*-of-*.safetensors")) else []
    shards = set(json.loads(index.read_bytes())["weight_map"].values())
    return sorted(shard for shard in shards if not (folder / shard).exists())
