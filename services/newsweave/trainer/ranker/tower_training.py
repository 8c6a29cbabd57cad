"""Trains a tower on sampled negatives: GNR equations 2 and 3."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from newsweave.models.device import DEVICE
from newsweave.trainer.ranker.examples import Corpus, Example
from newsweave.trainer.ranker.towers import Inputs, Tower

log = logging.getLogger(__name__)
REPORT_SECONDS = 30
NEGATIVES = 4
EPOCHS = 2
BATCH = 128
LEARNING_RATE = 5e-4
SAMPLED_FOR_START = 2_000
CANDIDATES_AT_ONCE = 2_000
Rows = NDArray[np.int32]
# Gives the semantic and theme vectors of some rows of the corpus.
Views = Callable[[Rows], tuple[Tensor, Tensor]]


def frozen(corpus: Corpus) -> Views:
    return lambda rows: (_tensor(corpus.semantic[rows]), _tensor(corpus.theme[rows]))


def fit_tower(make: Callable[[int], Tower], corpus: Corpus, examples: Sequence[Example]) -> Tower:
    """`make` takes the length of the text vectors."""
    torch.manual_seed(0)
    tower = make(corpus.dimensions).to(DEVICE)
    met = np.unique(np.concatenate([rows for each in examples for rows in (each.history, each.candidates)]))
    tower.start_from(_tensor(corpus.semantic[np.random.default_rng(0).permutation(met)[:SAMPLED_FOR_START]]))
    optimizer = torch.optim.AdamW(tower.parameters(), LEARNING_RATE, fused=True)
    descend(tower, optimizer, corpus, frozen(corpus), examples, EPOCHS, BATCH)
    return tower


def descend(
    tower: Tower,
    optimizer: torch.optim.Optimizer,
    corpus: Corpus,
    views: Views,
    examples: Sequence[Example],
    epochs: int,
    batch: int,
) -> None:
    random = np.random.default_rng(0)
    clicks = [(each, row) for each in examples for row in each.candidates[each.labels]]
    steps, reported = epochs * -(-len(clicks) // batch), time.monotonic()
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    tower.train()
    for _ in range(epochs):
        order = random.permutation(len(clicks))
        for start in range(0, len(order), batch):
            chosen = [clicks[each] for each in order[start : start + batch]]
            contests = [_contest(example, row, random) for example, row in chosen]
            scores = tower(_inputs(corpus, views, [example for example, _ in chosen], contests))
            optimizer.zero_grad()
            (-scores.log_softmax(-1)[:, 0].mean()).backward()
            optimizer.step()
            schedule.step()
            if time.monotonic() - reported > REPORT_SECONDS:
                log.info("Training: step %d of %d", schedule.last_epoch, steps)
                reported = time.monotonic()
    tower.eval()


@torch.no_grad()
def tower_scores(tower: Tower, corpus: Corpus, examples: Sequence[Example]) -> list[NDArray[np.float32]]:
    found: dict[int, NDArray[np.float32]] = {}
    for places in _of_like_length(examples):
        chosen = [examples[place] for place in places]
        scores = tower(_inputs(corpus, frozen(corpus), chosen, [each.candidates for each in chosen]))
        found.update(zip(places, scores.cpu().numpy(), strict=True))
    return [found[place][: len(each.candidates)] for place, each in enumerate(examples)]


def _contest(example: Example, clicked: int, random: np.random.Generator) -> Rows:
    """The clicked article, then some that the reader passed over in the same list."""
    passed_over = example.candidates[~example.labels]
    return np.array([clicked, *np.resize(random.permutation(passed_over), NEGATIVES)], np.int32)


def _of_like_length(examples: Sequence[Example]) -> Iterator[list[int]]:
    places: list[int] = []
    for place in sorted(range(len(examples)), key=lambda place: len(examples[place].candidates)):
        places.append(place)
        if len(places) * len(examples[place].candidates) >= CANDIDATES_AT_ONCE:
            yield places
            places = []
    if places:
        yield places


def _inputs(corpus: Corpus, views: Views, examples: Sequence[Example], candidates: Sequence[Rows]) -> Inputs:
    history, shown = _padded([each.history for each in examples]), _padded(candidates)
    rows, places = np.unique(np.hstack([history, shown]), return_inverse=True)
    read, offered = map(_tensor, np.hsplit(places, [history.shape[1]]))
    readers = np.array([crc32(each.reader_id.encode()) for each in examples])
    return Inputs(
        *views(rows), _tensor(corpus.category[rows]), _tensor(readers), read, _tensor(history > 0), offered
    )


def _padded(lists: Sequence[Rows]) -> Rows:
    padded = np.zeros((len(lists), max(1, *map(len, lists))), np.int32)
    for row, each in zip(padded, lists, strict=True):
        row[: len(each)] = each
    return padded


def _tensor(values: NDArray[np.generic]) -> Tensor:
    return torch.from_numpy(values).to(DEVICE)
