"""Keeps exported models in the Hugging Face cache, so that each is converted once."""

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from huggingface_hub import constants

from newsweave.config.errors import SetupError
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.ir import MODEL_FILE
from newsweave.schemas.fields import digest

log = logging.getLogger(__name__)
# Raise it with any change to what `export` writes.
FORMAT = "1"
# For each model: itself, and itself with the live and the candidate adapter.
MOST_KEPT = 3
SOURCE_FILE = "source.txt"


@contextmanager
def exported(model: Checkpoint, name: str) -> Iterator[Path]:
    """A folder to load the model from. May take minutes. Raises `NotExportable` or `SetupError`."""
    if (model.folder / MODEL_FILE).exists():
        yield model.folder
        return
    root = Path(constants.HF_ASSETS_CACHE) / "newsweave"
    folder = root / digest(FORMAT, model.fingerprint())
    if not os.access(next(each for each in (root, *root.parents) if each.exists()), os.W_OK):
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            yield folder if folder.exists() else _convert(model, name, Path(scratch) / folder.name)
        return
    root.mkdir(parents=True, exist_ok=True)
    # A lock for each model, so that one conversion does not hold up the start of another model.
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with suppress(FileNotFoundError):  # Another process is pruning.
                _prune(root, model.folder.resolve())
            _convert(model, name, folder)
        os.utime(folder)
    yield folder


def _convert(model: Checkpoint, name: str, folder: Path) -> Path:
    """The folder appears whole or not at all."""
    from newsweave.models.ir.export import export

    log.info("Converting %s to 8 bits, in %s. This happens once, and may take minutes.", name, folder.parent)
    part = folder.with_suffix(".part")
    try:
        part.mkdir(exist_ok=True)
        if shutil.disk_usage(part).free < (needed := model.count_weights() * 1.05):
            raise OSError(f"it needs {needed / 1e9:.1f} GB of free disk space")
        export(model, part)
        (part / SOURCE_FILE).write_bytes(os.fsencode(model.folder.resolve()))
        for path in part.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        return part.rename(folder)
    except OSError as error:
        raise SetupError(f"Cannot convert {name} in {folder.parent}: {error}") from error
    finally:
        shutil.rmtree(part, ignore_errors=True)


def _prune(root: Path, source: Path) -> None:
    """Drops the copies of models that are gone, and makes room for one more of `source`."""
    sources = {each.parent: Path(os.fsdecode(each.read_bytes())) for each in root.glob(f"*/{SOURCE_FILE}")}
    ours = sorted((each for each in sources if sources[each] == source), key=os.path.getmtime, reverse=True)
    for folder in [*ours[MOST_KEPT - 1 :], *(each for each in sources if not sources[each].exists())]:
        # Renamed first, so that half of a folder is never taken for a model.
        shutil.rmtree(folder.rename(folder.with_suffix(f".{os.getpid()}")), ignore_errors=True)
