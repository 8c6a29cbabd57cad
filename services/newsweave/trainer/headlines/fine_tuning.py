"""Fine-tunes the pretrained writer's decoder with LoRA."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from newsweave.models.adapters import with_new_adapter
from newsweave.models.headlines.pretrained import MAX_TITLE_TOKENS, PretrainedWriter
from newsweave.trainer.fitting import Stage, fit, in_batches
from newsweave.trainer.headlines.archive import Pair

BATCH_SIZE = 16
LEARNING_RATE = 1e-3
IGNORED = -100
# Leaving the encoder alone spares its backward pass.
DECODER_LAYERS = r".*decoder\..*\.(q|v|o|wo|q_proj|v_proj|out_proj|fc2)"


def fine_tune(writer: PretrainedWriter, pairs: Sequence[Pair], epochs: int, folder: Path) -> None:
    def loss(model: Any, batch: list[Pair]) -> torch.Tensor:
        model.eval()  # Dropout is slow on a CPU, and an adapter this small does not need it.
        titles = writer.tokenizer(
            [pair.title for pair in batch],
            truncation=True,
            max_length=MAX_TITLE_TOKENS,
            padding=True,
            return_tensors="pt",
        )
        inputs = writer.inputs([pair.text for pair in batch])
        labels = titles.input_ids.masked_fill(titles.attention_mask == 0, IGNORED).to(inputs.input_ids.device)
        value: torch.Tensor = model(**inputs, labels=labels, use_cache=False).loss
        return value

    stage = Stage("fine-tuning", LEARNING_RATE, folder, writer.model.name_or_path)
    writer.model = with_new_adapter(writer.model, DECODER_LAYERS, "SEQ_2_SEQ_LM")
    fit(writer.model, in_batches(pairs, BATCH_SIZE, epochs, lambda pair: len(pair.text)), loss, stage)
