"""Learns the relation model's projection by GNR equation 4, with hard negatives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from newsweave.fusion.relation_model import RelationModel
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Vectors
from newsweave.trainer.recipe import Candidate

MIN_LINKS = 200
HELD_OUT = 0.2
HARD_NEGATIVES = 4
# An unlinked article this close is more likely a copy than another story.
TOO_CLOSE = 0.9
MARGIN = 0.1
STEPS = 200
BATCH = 256
LEARNING_RATE = 5e-4
PULL_TO_ENCODER = 1e-3
# Rows of anchor, related and unrelated article.
Triplets = NDArray[np.intp]


@dataclass(frozen=True)
class Labels:
    entries: Sequence[Entry]
    related: Sequence[tuple[str, str]]
    apart: Sequence[tuple[str, str]] = ()


def candidate(labels: Labels, live: RelationModel) -> Candidate | None:
    """Passes if it orders the latest triplets, of which it saw no article, better than the live model."""
    entries = sorted(labels.entries, key=lambda entry: (entry.published_at, entry.placed_at, entry.id))
    place = {entry.id: number for number, entry in enumerate(entries)}
    apart = {frozenset((place[a], place[b])) for a, b in labels.apart if a in place and b in place}
    linked = {frozenset((place[a], place[b])) for a, b in labels.related if a in place and b in place}
    links = np.array(sorted(sorted(pair) for pair in linked - apart if len(pair) == 2))
    if len(links) < MIN_LINKS:
        return None
    vectors = np.array([entry.semantic for entry in entries])
    triplets = _triplets(vectors, links, apart)
    first_held_out = int(len(entries) * (1 - HELD_OUT))
    earlier = triplets[triplets.max(axis=1) < first_held_out]
    later = triplets[triplets[:, :2].min(axis=1) >= first_held_out]
    if not len(earlier) or not len(later):
        return None
    trained = RelationModel(_fit(vectors, earlier))
    raw, learned = (_cosines(model, vectors, earlier) for model in (RelationModel(), trained))
    scale = raw.std() / learned.std()
    calibration = np.array([scale, raw.mean() - scale * learned.mean()], np.float32)
    accuracy, before = (float(np.mean(np.greater(*_cosines(m, vectors, later)))) for m in (trained, live))
    assert trained.projection is not None
    return Candidate(
        {"projection": trained.projection, "calibration": calibration},
        {"triplet_accuracy": accuracy, "live_triplet_accuracy": before, "held_out_triplets": len(later)},
        passed=accuracy > before,
    )


def _triplets(vectors: Vectors, links: NDArray[np.intp], apart: set[frozenset[int]]) -> Triplets:
    """The negatives are what an editor split off, and the nearest articles that no links lead to."""
    graph = coo_array((np.ones(len(links)), links.T), shape=(len(vectors), len(vectors)))
    group = connected_components(graph, directed=False)[1]
    split_off: dict[int, list[int]] = {}
    for one, other in apart:
        split_off.setdefault(one, []).append(other)
        split_off.setdefault(other, []).append(one)
    negatives = {}
    for anchor in np.unique(links).tolist():
        similarity = vectors @ vectors[anchor]
        unlinked = np.flatnonzero((group != group[anchor]) & (similarity < TOO_CLOSE))
        nearest = unlinked[np.argsort(-similarity[unlinked])[:HARD_NEGATIVES]]
        negatives[anchor] = [*split_off.get(anchor, []), *nearest]
    both_ways = (*links.tolist(), *links[:, ::-1].tolist())
    rows = [(anchor, related, other) for anchor, related in both_ways for other in negatives[anchor]]
    return np.array(rows, np.intp).reshape(-1, 3)


def _fit(vectors: Vectors, triplets: Triplets) -> Vectors:
    """Starts from the encoder's own space, and is pulled back to it, so that few labels change little."""
    known, rng = torch.tensor(vectors), np.random.default_rng(0)
    identity = torch.eye(vectors.shape[1])
    change = torch.zeros_like(identity, requires_grad=True)
    optimiser = torch.optim.Adam([change], LEARNING_RATE)
    for _ in range(STEPS):
        batch = known[rng.choice(triplets, BATCH).T] @ (identity + change)
        anchor, related, unrelated = torch.nn.functional.normalize(batch, dim=-1)
        loss = torch.nn.functional.triplet_margin_loss(anchor, related, unrelated, margin=MARGIN)
        optimiser.zero_grad()
        torch.autograd.backward(loss + PULL_TO_ENCODER * change.square().sum())
        optimiser.step()
    return (identity + change).detach().numpy()


def _cosines(model: RelationModel, vectors: Vectors, triplets: Triplets) -> Vectors:
    """Two rows: each anchor with its related article, and with its unrelated one."""
    projected = model.project(vectors)
    anchors = projected[triplets[:, 0]]
    return np.array([np.sum(anchors * projected[triplets[:, column]], axis=1) for column in (1, 2)])
