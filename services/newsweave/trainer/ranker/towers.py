"""GNR's dual-level model (4.1.3), over the text encoder's vectors. `scoring.dual_level` serves it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

WIDTH = 64
START_SCALE = 3


class Inputs(NamedTuple):
    """A batch's articles, each once, and the rows of those that each reader clicked and was shown."""

    semantic: Tensor
    theme: Tensor
    category: Tensor
    readers: Tensor
    history: Tensor
    present: Tensor
    candidates: Tensor


class Salience(nn.Module):
    """Additive attention's logit: q · tanh(Linear(e))."""

    def __init__(self) -> None:
        super().__init__()
        self.key = nn.Linear(WIDTH, WIDTH)
        self.query = nn.Parameter(torch.zeros(WIDTH))

    def forward(self, vectors: Tensor) -> Tensor:
        return torch.tanh(self.key(vectors)) @ self.query


def attend(logits: Tensor, present: Tensor, vectors: Tensor) -> Tensor:
    """The weighted mean of each history, or zero for an empty one."""
    weights = logits.masked_fill(~present, -1e4).softmax(-1) * present
    return (weights.unsqueeze(-2) @ vectors).squeeze(-2)


class Fusion(nn.Module):
    """Equation 1."""

    def __init__(self) -> None:
        super().__init__()
        self.semantic = Salience()
        self.theme = Salience()

    def forward(self, semantic: Tensor, theme: Tensor) -> Tensor:
        share = torch.sigmoid(self.semantic(semantic) - self.theme(theme)).unsqueeze(-1)
        return share * semantic + (1 - share) * theme


class Tower(nn.Module):
    """Scores candidates for readers. Untrained, it is close to the mean cosine with the history."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.semantic = nn.Linear(dimensions, WIDTH)
        self.theme = nn.Linear(dimensions, WIDTH)
        # What every reader likes, which is all that is known of a new one.
        self.anyone = nn.Parameter(torch.zeros(WIDTH))

    @torch.no_grad()
    def start_from(self, vectors: Tensor) -> None:
        """Keeps the principal components. A few thousand clicks cannot teach what the encoder knows."""
        mean = vectors.mean(0)
        axes = torch.linalg.svd(vectors - mean, full_matrices=False).Vh[:WIDTH] * START_SCALE
        for layer in (self.semantic, self.theme):
            layer.weight[: len(axes)] = axes
            layer.bias.copy_(-layer.weight @ mean)


class DualLevel(Tower):
    """Either side can do without its theme view, as in the paper's Table 3."""

    def __init__(self, dimensions: int, *, dual_article: bool = True, dual_reader: bool = True) -> None:
        super().__init__(dimensions)
        self.semantic_clicks = Salience()
        self.theme_clicks = Salience()
        self.article = Fusion() if dual_article else None
        self.reader = Fusion() if dual_reader else None

    def forward(self, batch: Inputs) -> Tensor:
        """Equation 2's ŷ."""
        semantic, theme = self.semantic(batch.semantic), self.theme(batch.theme)
        history, present = batch.history, batch.present
        reader = attend(self.semantic_clicks(semantic)[history], present, gather(semantic, history))
        if self.reader:
            themes = attend(self.theme_clicks(theme)[history], present, gather(theme, history))
            reader = self.reader(reader, themes)
        articles = gather(semantic, batch.candidates)
        if self.article:
            articles = self.article(articles, gather(theme, batch.candidates))
        return (articles * (reader + self.anyone).unsqueeze(1)).sum(-1)


def gather(vectors: Tensor, rows: Tensor) -> Tensor:
    """`vectors[rows]`, with a gradient that is several times quicker on a CPU."""
    return vectors.index_select(0, rows.flatten()).view(*rows.shape, -1)
