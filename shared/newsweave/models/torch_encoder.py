"""Any sentence-transformers model, on a GPU or a CPU."""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from newsweave.models.device import ALL_THREADS, DEVICE, HALF_THREADS, use_threads
from newsweave.models.precision import fastest_dtype
from newsweave.storage.vectors import Vectors

BULK_TEXTS = 32
BATCH_SIZE = 256 if DEVICE == "cuda" else 16


class TorchEncoder:
    def __init__(self, folder: str) -> None:
        self._model = SentenceTransformer(folder, device=DEVICE)
        self._is_halved = fastest_dtype() == torch.bfloat16
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self._lock, torch.autocast(DEVICE, torch.bfloat16, enabled=self._is_halved):
            use_threads(ALL_THREADS if len(texts) >= BULK_TEXTS else HALF_THREADS)
            encoded = self._model.encode(list(texts), batch_size=BATCH_SIZE, show_progress_bar=False)
        return np.asarray(encoded, np.float32)
