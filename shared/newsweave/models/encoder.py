import threading
from collections.abc import Sequence

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from newsweave.models.device import ALL_THREADS, DEVICE, HALF_THREADS, use_threads
from newsweave.models.download import model_folder
from newsweave.models.precision import fastest_dtype
from newsweave.storage.vectors import Vectors, unit

BULK_TEXTS = 32
BATCH_SIZE = 16


class Encoder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._model = SentenceTransformer(model_folder(name, "encoder_model"), device=DEVICE)
        self._is_halved = fastest_dtype() == torch.bfloat16
        self._lock = threading.Lock()
        self.dimensions: int = self.encode(["news"]).shape[1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""
        if not texts:
            return np.empty((0, self.dimensions), np.float32)
        with self._lock, torch.autocast(DEVICE, torch.bfloat16, enabled=self._is_halved):
            use_threads(ALL_THREADS if len(texts) >= BULK_TEXTS else HALF_THREADS)
            encoded = self._model.encode(list(texts), batch_size=BATCH_SIZE, show_progress_bar=False)
        return unit(np.asarray(encoded, np.float32))
