"""Trains the text encoder itself through the dual-level model, as GNR does. It wants a GPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from newsweave.models.article_texts import article_texts
from newsweave.models.device import DEVICE
from newsweave.models.download import model_folder
from newsweave.trainer.ranker.examples import BLANK, Corpus, Example
from newsweave.trainer.ranker.tower_training import LEARNING_RATE, Rows, descend, fit_tower
from newsweave.trainer.ranker.towers import DualLevel

ENCODER_LEARNING_RATE = 1e-5
BATCH = 16
TEXTS_AT_ONCE = 128


def fine_tune(name: str, corpus: Corpus, examples: Sequence[Example], epochs: int, out: Path) -> None:
    """Saves an encoder that `encoder_model` can name. The ranker is then trained on it as on any other."""
    tower = fit_tower(DualLevel, corpus, examples)
    encoder = SentenceTransformer(model_folder(name, "encoder_model"), device=DEVICE)

    def encode(texts: list[str]) -> Tensor:
        tokens = encoder.preprocess(texts)
        moved = {
            key: value.to(DEVICE) if isinstance(value, Tensor) else value for key, value in tokens.items()
        }
        return torch.nn.functional.normalize(encoder(moved)["sentence_embedding"])

    def encode_all(texts: list[str]) -> Tensor:
        # A batch's histories hold hundreds of texts, whose activations would not fit in memory together.
        starts = range(0, len(texts), TEXTS_AT_ONCE)
        return torch.cat(
            [checkpoint(encode, texts[at : at + TEXTS_AT_ONCE], use_reentrant=False) for at in starts]
        )

    def views(rows: Rows) -> tuple[Tensor, Tensor]:
        entries = [None if row == BLANK else corpus.entries[row - 1] for row in rows]
        texts = [article_texts(entry.article, entry.themes) if entry else ("", "") for entry in entries]
        return encode_all([opening for opening, _ in texts]), encode_all([themes for _, themes in texts])

    groups: list[dict[str, Any]] = [
        {"params": tower.parameters()},
        {"params": encoder.parameters(), "lr": ENCODER_LEARNING_RATE},
    ]
    descend(tower, torch.optim.AdamW(groups, LEARNING_RATE), corpus, views, examples, epochs, BATCH)
    encoder.save(str(out), create_model_card=False)
