"""A model's weights: one safetensors file, which cannot run code when it loads."""

from hashlib import sha256
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import numpy as safetensors
from sqlalchemy import select

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.storage.database import Database
from newsweave.storage.tables.trainer import model_versions

Tensors = dict[str, NDArray[Any]]


class WeightStore:
    """A folder or an object store. A cluster that names neither shares no disk, so it uses the database."""

    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        self._place = settings.model_store
        if self._place is None and database.is_embedded:
            self._place = str(settings.data_dir / "models")

    def save(self, name: str, version: int, tensors: Tensors) -> dict[str, Any]:
        """Returns the columns by which the version's row finds the weights. Raises `Unavailable`."""
        content = safetensors.save({key: value.copy(order="C") for key, value in tensors.items()})
        if self._place:
            try:
                files, path = self._locate(name, version)
                files.create_dir(path.rpartition("/")[0])
                with files.open_output_stream(path) as file:
                    file.write(content)
            except OSError as error:
                raise Unavailable(f"Cannot write to the model store: {error}") from error
        return {"checksum": sha256(content).hexdigest(), "weights": None if self._place else content}

    def load(self, name: str, version: int) -> Tensors:
        """Raises `Unavailable` if the file is missing or is not the one that was saved."""
        with self._database.transaction() as tx:
            [row] = tx.rows(select(model_versions).filter_by(name=name, version=version))
        content = row.weights
        if content is None:
            try:
                files, path = self._locate(name, version)
                with files.open_input_stream(path) as file:
                    content = file.read()
            except OSError as error:
                raise Unavailable(f"Cannot read version {version} of the {name} model: {error}") from error
        if sha256(content).hexdigest() != row.checksum:
            raise Unavailable(f"The file of version {version} of the {name} model is damaged")
        return safetensors.load(bytes(content))

    def delete(self, name: str, version: int) -> None:
        if self._place:
            files, path = self._locate(name, version)
            if files.get_file_info(path).is_file:
                files.delete_file(path)

    def _locate(self, name: str, version: int) -> tuple[Any, str]:
        from pyarrow import fs

        if not self._place:
            raise FileNotFoundError("it is in a model store, and NEWSWEAVE_MODEL_STORE is not set")
        uri = self._place if "://" in self._place else Path(self._place).expanduser().resolve().as_uri()
        try:
            files, root = fs.FileSystem.from_uri(uri)
        except ValueError as error:
            raise OSError("NEWSWEAVE_MODEL_STORE is not a URL that pyarrow can open") from error
        return files, f"{root.rstrip('/')}/{name}/{version}.safetensors"
