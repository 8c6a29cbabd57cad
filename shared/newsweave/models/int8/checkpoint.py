"""A model's folder, read without torch."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Teaches numpy bfloat16.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors


class Checkpoint:
    def __init__(self, folder: str, adapter: Tensors | None = None) -> None:
        """A LoRA adapter is merged into the weights as they are read."""
        self._adapter = adapter or {}
        self.folder = Path(folder)
        self.config = self.json("config.json")
        self._files: dict[str, Path] = {}
        for path in sorted(self.folder.glob("model*.safetensors")):
            with safe_open(path, "numpy") as file:
                self._files |= dict.fromkeys(file.keys(), path)

    def json(self, name: str) -> Any:
        """Empty if there is no such file."""
        path = self.folder / name
        return json.loads(path.read_text("utf-8")) if path.exists() else {}

    def fits(self, weight: str, **config: Any) -> bool:
        """Whether it has this weight and a tokenizer, and its configuration says nothing but this."""
        agrees = all(self.config.get(key, value) == value for key, value in config.items())
        return agrees and weight in self and (self.folder / "tokenizer.json").exists()

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return self.stored(name).astype(np.float32, copy=False)

    def stored(self, name: str) -> NDArray[Any]:
        """In the file's own type, which may take half the memory, unless the adapter changes it."""
        with safe_open(self._files[name], "numpy") as file:
            weight: NDArray[Any] = file.get_tensor(name)
        down, up = (f"base_model.model.{name.removesuffix('weight')}lora_{part}.weight" for part in "AB")
        if down in self._adapter:
            lora = json.loads(note(self._adapter, "lora"))
            change = lora["lora_alpha"] / lora["r"] * self._adapter[up] @ self._adapter[down]
            weight = weight.astype(np.float32) + change
        return weight

    def count_weights(self) -> int:
        count = 0
        for path in set(self._files.values()):
            with safe_open(path, "numpy") as file:
                count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
        return count

    def fingerprint(self) -> str:
        """Changes with the configuration, the files of weights and the adapter."""
        files = {path.resolve(): path.stat() for path in self._files.values()}
        stamps = [(str(path), stat.st_size, stat.st_mtime_ns) for path, stat in files.items()]
        hashed = hashlib.sha256(json.dumps([self.config, stamps]).encode())
        for _, tensor in sorted(self._adapter.items()):
            hashed.update(tensor.tobytes())
        return hashed.hexdigest()

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer
