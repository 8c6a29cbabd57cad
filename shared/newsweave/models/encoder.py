from collections.abc import Sequence

import numpy as np

from newsweave.models.download import model_folder
from newsweave.models.hardware import has_gpu
from newsweave.models.int8.bert import BertEncoder
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.storage.vectors import Encode, Vectors, unit


class Encoder:
    def __init__(self, name: str, setting: str = "encoder_model") -> None:
        self.name = name
        self._encode = _fastest(model_folder(name, setting))
        self.dimensions: int = self.encode(["news"]).shape[1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text. Any thread may call it."""
        if not texts:
            return np.empty((0, self.dimensions), np.float32)
        return unit(self._encode(texts))


def _fastest(folder: str) -> Encode:
    if not has_gpu() and BertEncoder.fits(model := Checkpoint(folder)):
        return BertEncoder(model).encode
    from newsweave.models.torch_encoder import TorchEncoder

    return TorchEncoder(folder).encode
