"""Trains the second stage: a few small networks, each to pick the clicked article out of its list."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, silu

from newsweave.registry.weights import Tensors
from newsweave.scoring.model import built_in_scores, second_stage_inputs, standardised
from newsweave.storage.vectors import Vectors
from newsweave.trainer.ranker.examples import Example

MEMBERS = 3
WIDTHS = (64, 32)
EPOCHS = 10
BATCH = 128
LEARNING_RATE = 3e-3
WEIGHT_DECAY = 0.1
DROPOUT = 0.1
ROWS_FOR_SCALE = 100_000


class Networks(nn.Module):
    """The members, as one batch of matrices. They start at zero, which is the built-in ranker."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        wide, narrow = WIDTHS
        self.first = nn.Parameter(torch.randn(MEMBERS, inputs, wide) / (3 * inputs) ** 0.5)
        self.first_bias = nn.Parameter(torch.zeros(MEMBERS, 1, wide))
        self.second = nn.Parameter(torch.randn(MEMBERS, wide, narrow) / (3 * wide) ** 0.5)
        self.rivals = nn.Parameter(torch.randn(MEMBERS, wide, narrow) / (3 * wide) ** 0.5)
        self.second_bias = nn.Parameter(torch.zeros(MEMBERS, 1, narrow))
        self.last = nn.Parameter(torch.zeros(MEMBERS, narrow, 1))
        self.direct = nn.Parameter(torch.zeros(MEMBERS, inputs, 1))

    def forward(self, inputs: Tensor, lists: Tensor) -> Tensor:
        """The lists lie end to end, since their lengths differ widely. `lists` has each row's number."""
        each = inputs.expand(MEMBERS, -1, -1)
        hidden = dropout(silu(torch.baddbmm(self.first_bias, each, self.first)), DROPOUT, self.training)
        lengths = lists.bincount().unsqueeze(1)
        means = hidden.new_zeros(MEMBERS, len(lengths), WIDTHS[0]).index_add(1, lists, hidden) / lengths
        context = torch.baddbmm(self.second_bias, means, self.rivals).index_select(1, lists)
        hidden = silu(torch.baddbmm(context, hidden, self.second))
        return (hidden @ self.last + each @ self.direct).squeeze(-1)


def fit_second_stage(examples: Sequence[Example], first_stage: Sequence[Vectors]) -> Tensors:
    """`first_stage` must come from a model that has not seen these lists, or it would be overrated."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    inputs = [
        second_stage_inputs(each.features, scores) for each, scores in zip(examples, first_stage, strict=True)
    ]
    scaling = _scaling(inputs)
    for rows in inputs:
        rows[:] = standardised(rows, scaling)
    priors = [built_in_scores(each.features) for each in examples]
    networks = Networks(len(scaling["mean"]))
    optimizer = torch.optim.AdamW(networks.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True)
    batches = -(-len(examples) // BATCH)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS * batches)
    for _ in range(EPOCHS):
        for chosen in np.array_split(random.permutation(len(examples)), batches):
            lists = torch.repeat_interleave(torch.tensor([len(priors[each]) for each in chosen]))
            corrections = networks(_joined([inputs[each] for each in chosen]), lists)
            scores = _joined([priors[each] for each in chosen]) + corrections
            optimizer.zero_grad()
            _loss(scores, lists, [examples[each] for each in chosen]).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            schedule.step()
    return scaling | {name: value.numpy() for name, value in networks.state_dict().items()}


def _scaling(inputs: Sequence[Vectors]) -> Tensors:
    stride = 1 + sum(map(len, inputs)) // ROWS_FOR_SCALE
    sample = np.concatenate(inputs[::stride])
    spread = sample.std(axis=0)
    return {
        "low": sample.min(axis=0),
        "high": sample.max(axis=0),
        "mean": sample.mean(axis=0),
        # A signal that never varied can teach nothing, and scaling it up would only magnify rounding.
        "scale": (spread > 1e-3) / np.maximum(spread, np.float32(1e-3)),
    }


def _loss(scores: Tensor, lists: Tensor, examples: Sequence[Example]) -> Tensor:
    """Softmax cross-entropy within each list."""
    targets = _joined([(each.labels / each.labels.sum()).astype(np.float32) for each in examples])
    blank = scores.new_zeros(MEMBERS, len(examples))
    tops = blank.scatter_reduce(1, lists.expand_as(scores), scores.detach(), "amax", include_self=False)
    scores = scores - tops[:, lists]
    return (blank.index_add(1, lists, scores.exp()).log().sum() - (scores * targets).sum()) / len(examples)


def _joined(parts: Sequence[Vectors]) -> Tensor:
    return torch.from_numpy(np.concatenate(parts))
