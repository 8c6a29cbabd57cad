"""One process can use a data folder at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from newsweave.config.errors import SetupError

LOCK_FILE = "lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Creates the folder if need be. Raises `SetupError`."""
    with ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0))
        except Timeout:
            raise SetupError(
                f"Another Newsweave is using {folder}. Stop it, or give another --data-dir."
            ) from None
        except OSError as error:
            raise SetupError(f"Cannot use {folder} as the data folder: {error.strerror}") from None
        yield
