"""Trains the pointer-generator: by likelihood, then by policy gradient."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any

import torch
from torch import Tensor

from newsweave.models.headlines.network import END, PAD, START, WIDTH
from newsweave.models.headlines.pointer import MAX_TITLE_TOKENS, SPECIAL_WORDS, PointerWriter, Reading, padded
from newsweave.nlp.rouge import rouge
from newsweave.nlp.scripts import joined, plain_tokens, tokens
from newsweave.nlp.words import function_words, share_found
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Encode
from newsweave.trainer.fitting import Stage, fit, in_batches
from newsweave.trainer.headlines.archive import Pair

BATCH_SIZE = 32
LEARNING_RATE, POLICY_RATE = 4e-3, 3e-4
MAX_WORDS = 20_000
# A rarer word is only ever copied, which is how the network learns to copy names.
MIN_TEXTS = 8
POLICY_PAIRS = 1_600
INTEREST_WEIGHT, SUPPORT_WEIGHT = 0.2, 0.2
# Keeps the sampled headlines language.
LIKELIHOOD_WEIGHT = 0.2


@dataclass(frozen=True)
class Lesson:
    """An archive has no readers. Half the pairs get one who follows something that the title names."""

    pair: Pair
    interest: str | None


def train_pointer(pairs: Sequence[Pair], epochs: int, encode: Encode, folder: Path) -> Tensors:
    writer = _untrained(pairs, encode)
    lessons = [_lesson(pair, random.Random(pair.title)) for pair in pairs]
    interests = sorted({each.interest for each in lessons if each.interest})
    vectors = dict(zip(interests, torch.tensor(encode(interests)), strict=True))
    nobody = writer.interest_vector([])

    def inputs(batch: list[Lesson]) -> tuple[list[Reading], Tensor, Tensor, Tensor]:
        readings = [Reading(each.pair.text, writer) for each in batch]
        titles = [r.numbered(tokens(each.pair.title)) for r, each in zip(readings, batch, strict=True)]
        readers = torch.stack([vectors.get(each.interest or "", nobody).to(nobody) for each in batch])
        return readings, padded([each.tokens for each in readings]), readers, padded(titles)

    def likelihood(model: Any, batch: list[Lesson]) -> Tensor:
        _, texts, readers, titles = inputs(batch)
        return _mean_loss(model(texts, readers, titles), titles)

    def policy(model: Any, batch: list[Lesson]) -> Tensor:
        model.eval()  # The headlines must be scored by the very network that drew them.
        readings, texts, readers, titles = inputs(batch)
        draws = [_draw(writer, texts, readers) for _ in range(2)]
        written = [[r.spelled(row) for r, row in zip(readings, each.tolist(), strict=True)] for each in draws]
        earned = torch.stack([_rewards(batch, each, readers, encode) for each in written])
        # cuDNN gives an LSTM no gradient in evaluation mode.
        with torch.backends.cudnn.flags(enabled=False):
            rows = padded([row for each in (*draws, titles) for row in each.tolist()])
            *drawn, true = model(texts.repeat(3, 1), readers.repeat(3, 1), rows).chunk(3)
        return policy_loss(torch.stack(drawn).sum(-1), earned) + LIKELIHOOD_WEIGHT * _mean_loss(true, titles)

    def batches(some: Sequence[Lesson], times: int) -> list[list[Lesson]]:
        return in_batches(some, BATCH_SIZE, times, lambda lesson: len(lesson.pair.text))

    identity = (epochs, lessons, vectors[interests[0]].tolist() if interests else None)
    fit(
        writer.network,
        batches(lessons, epochs),
        likelihood,
        Stage("likelihood", LEARNING_RATE, folder, identity),
    )
    fit(
        writer.network,
        batches(lessons[:POLICY_PAIRS], 1),
        policy,
        Stage("policy", POLICY_RATE, folder, identity),
    )
    return writer.tensors()


def policy_loss(log_chances: Tensor, rewards: Tensor) -> Tensor:
    """REINFORCE. A row is one draw for each article, and an article's mean reward is its baseline."""
    return -((rewards - rewards.mean(0)) * log_chances).mean()


def support(headline: str, text: str) -> float:
    """The share of its word pairs that the text has. The checker is too slow for every draw."""
    written, stated = (frozenset(map(" ".join, pairwise(plain_tokens(each)))) for each in (headline, text))
    return share_found(written, stated) if written else 0.0


def _rewards(batch: Sequence[Lesson], headlines: Sequence[str], readers: Tensor, encode: Encode) -> Tensor:
    faithful = [
        fmean(rouge(each.pair.title, headline)) / 100 + SUPPORT_WEIGHT * support(headline, each.pair.text)
        for each, headline in zip(batch, headlines, strict=True)
    ]
    interest = (readers.new_tensor(encode(headlines)) * readers).sum(-1)
    return readers.new_tensor(faithful) + INTEREST_WEIGHT * interest


def _mean_loss(log_chances: Tensor, titles: Tensor) -> Tensor:
    return -log_chances.sum() / (titles != PAD).sum()


@torch.no_grad()
def _draw(writer: PointerWriter, texts: Tensor, readers: Tensor) -> Tensor:
    source, state = writer.network.read(texts, readers)
    drawn = [torch.full_like(texts[:, :1], START)]
    while len(drawn) <= MAX_TITLE_TOKENS and not (ended := (drawn[-1] == END) | (drawn[-1] == PAD)).all():
        chances, state = writer.network.write(source, drawn[-1], state)
        drawn.append(chances[:, 0].multinomial(1).masked_fill(ended, PAD))
    return torch.cat(drawn[1:], 1)


def _lesson(pair: Pair, chance: random.Random) -> Lesson:
    named = [word for word in plain_tokens(pair.title) if word not in function_words()]
    if not named or chance.random() < 0.5:
        return Lesson(pair, None)
    start = chance.randrange(len(named))
    return Lesson(pair, joined(named[start : start + 2]))


def _untrained(pairs: Sequence[Pair], encode: Encode) -> PointerWriter:
    """Words start from the principal components of the text encoder's vectors for them."""
    uses = Counter(
        word for pair in pairs for word in sorted(set(tokens(f"{pair.title} {pair.text}".lower())))
    )
    words = SPECIAL_WORDS + [word for word, count in uses.most_common(MAX_WORDS) if count >= MIN_TEXTS]
    vectors = torch.tensor(encode(words))
    torch.manual_seed(0)
    shortest = int(median(len(tokens(pair.title)) for pair in pairs))
    writer = PointerWriter(words, vectors.shape[1], min(shortest, MAX_TITLE_TOKENS // 2), encode)
    components = torch.linalg.svd(vectors - vectors.mean(0), full_matrices=False).U[:, :WIDTH]
    writer.network.embedding.weight.data[:, : components.shape[1]] = components / components.std()
    return writer
