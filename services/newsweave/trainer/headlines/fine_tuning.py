"""Fine-tunes the pretrained writer with LoRA."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from newsweave.config.errors import SetupError
from newsweave.models.adapters import with_new_adapter
from newsweave.models.headlines.pretrained import MAX_TITLE_TOKENS, PretrainedWriter
from newsweave.nlp.capitals import is_title_case
from newsweave.nlp.scripts import plain_tokens
from newsweave.nlp.words import function_words, share_found, stem
from newsweave.trainer.fitting import Stage, fit, in_batches
from newsweave.trainer.headlines.archive import Pair

BATCH_SIZE = 16
LEARNING_RATE = 1e-3
IGNORED = -100
MODULES = r".*\.(q|v|o|wo|q_proj|v_proj|out_proj|fc2)"
# A title that draws less of its words from the text would teach the writer to invent.
MIN_DRAWN = 0.35
_LETTERS = re.compile(r"[^\W\d]+")


def lessons_from(pairs: Sequence[Pair]) -> list[Pair]:
    """The titles that their texts bear out, in sentence case, so that a word is copied as it stands."""
    spellings = Counter(word for pair in pairs for word in _LETTERS.findall(pair.text))
    return [
        Pair(pair.text, _in_sentence_case(pair, spellings))
        for pair in pairs
        if share_found(_stems(pair.title), _stems(pair.text)) >= MIN_DRAWN
    ]


def _stems(text: str) -> frozenset[str]:
    return frozenset(stem(token) for token in plain_tokens(text) if token not in function_words())


def _in_sentence_case(pair: Pair, spellings: Counter[str]) -> str:
    """A word is spelled as in its own text, or else as in most of the archive."""
    own = set(_LETTERS.findall(pair.text))

    def recased(match: re.Match[str]) -> str:
        word, lower = match[0], match[0].lower()
        is_common = lower in own or (word not in own and spellings[lower] >= spellings[word])
        return (
            lower if match.start() and word.istitle() and (is_common or lower in function_words()) else word
        )

    return _LETTERS.sub(recased, pair.title) if is_title_case(pair.title) else pair.title


def fine_tune(writer: PretrainedWriter, pairs: Sequence[Pair], epochs: int, folder: Path) -> None:
    if not (lessons := lessons_from(pairs)):
        raise SetupError("No title takes a third of its words from its text, so there is nothing to learn.")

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
    writer.model = with_new_adapter(writer.model, MODULES, "SEQ_2_SEQ_LM")
    batches = in_batches(lessons, BATCH_SIZE, epochs, lambda pair: len(pair.text))
    fit(writer.model, batches, loss, stage)
