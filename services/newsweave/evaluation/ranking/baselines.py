"""The published reader encoders, each on our frozen text vectors in place of its own news encoder."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from newsweave.trainer.ranker.towers import WIDTH, DualLevel, Inputs, Salience, Tower, attend, gather

HEADS = 4
CATEGORY_SLOTS = 1_024
READER_SLOTS = 16_384
INTERESTS = 8


class Plm4nr(Tower):
    """Wu et al. 2021: a language model's article vectors, pooled by additive attention.

    The others replace `articles`, `reader` or `score`.
    """

    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions)
        self.salience = Salience()

    def forward(self, batch: Inputs) -> Tensor:
        articles = self.articles(batch)
        candidates = gather(articles, batch.candidates)
        return self.score(gather(articles, batch.history), candidates, batch) + candidates @ self.anyone

    def articles(self, batch: Inputs) -> Tensor:
        vectors: Tensor = self.semantic(batch.semantic)
        return vectors

    def reader(self, clicks: Tensor, batch: Inputs) -> Tensor:
        return attend(self.salience(clicks), batch.present, clicks)

    def score(self, clicks: Tensor, candidates: Tensor, batch: Inputs) -> Tensor:
        return (candidates * self.reader(clicks, batch).unsqueeze(1)).sum(-1)


class Nrms(Plm4nr):
    """Wu et al. 2019: multi-head self-attention among the clicks."""

    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)

    def reader(self, clicks: Tensor, batch: Inputs) -> Tensor:
        absent = -1e4 * ~batch.present
        mixed, _ = self.attention(clicks, clicks, clicks, key_padding_mask=absent, need_weights=False)
        return super().reader(clicks + mixed, batch)


class Naml(Plm4nr):
    """Wu et al. 2019: the text and the category are views, joined by attention."""

    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions)
        self.category = nn.Embedding(CATEGORY_SLOTS, WIDTH)
        nn.init.normal_(self.category.weight, std=0.2)
        self.views = Salience()

    def articles(self, batch: Inputs) -> Tensor:
        views = torch.stack([super().articles(batch), self.category(batch.category % CATEGORY_SLOTS)], dim=1)
        joined: Tensor = (self.views(views).softmax(-1).unsqueeze(-1) * views).sum(1)
        return joined


class Lstur(Plm4nr):
    """An et al. 2019: a GRU over the clicks, started from the reader's own vector, which is often masked."""

    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions)
        self.long_term = nn.Embedding.from_pretrained(torch.zeros(READER_SLOTS, WIDTH), freeze=False)  # type: ignore[no-untyped-call]
        self.short_term = nn.GRU(WIDTH, WIDTH, batch_first=True)

    def reader(self, clicks: Tensor, batch: Inputs) -> Tensor:
        start = nn.functional.dropout1d(self.long_term(batch.readers % READER_SLOTS), 0.5, self.training)
        last = (batch.present.sum(1, keepdim=True) - 1).clamp(min=0)
        oldest_first = (last - torch.arange(clicks.shape[1], device=last.device)).clamp(min=0)
        states, _ = self.short_term(clicks.take_along_dim(oldest_first.unsqueeze(-1), 1), start.unsqueeze(0))
        final: Tensor = states.take_along_dim(last.unsqueeze(-1), 1).squeeze(1)
        return final * batch.present[:, :1]


class Miner(Plm4nr):
    """Li et al. 2022: poly attention finds several interests, and each candidate weighs them."""

    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions)
        self.codes = nn.Sequential(
            nn.Linear(WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, INTERESTS, bias=False)
        )
        self.target = nn.Sequential(nn.Linear(WIDTH, WIDTH, bias=False), nn.GELU())

    def score(self, clicks: Tensor, candidates: Tensor, batch: Inputs) -> Tensor:
        present = batch.present.unsqueeze(1)
        interests = (self.codes(clicks).mT.masked_fill(~present, -1e4).softmax(-1) * present) @ clicks
        weights = (candidates @ self.target(interests).mT).softmax(-1)
        scores: Tensor = (weights * (candidates @ interests.mT)).sum(-1)
        return scores


class Caum(Plm4nr):
    """Qi et al. 2022: self-attention, a convolution and the pooling all see the candidate."""

    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions)
        self.query = nn.Linear(WIDTH, WIDTH, bias=False)
        self.value = nn.Linear(WIDTH, WIDTH)
        self.window = nn.Conv1d(WIDTH, WIDTH, 3, padding=1)
        self.candidate = nn.Linear(WIDTH, WIDTH, bias=False)

    def score(self, clicks: Tensor, candidates: Tensor, batch: Inputs) -> Tensor:
        present = batch.present.unsqueeze(1)
        clicks = clicks * batch.present.unsqueeze(-1)
        among = (self.query(clicks) @ clicks.mT).masked_fill(~present, -1e4)
        towards = self.query(candidates) @ clicks.mT
        distant = (among.unsqueeze(1) + towards.unsqueeze(2)).softmax(-1).flatten(1, 2) @ self.value(clicks)
        near = self.window(clicks.mT).mT.unsqueeze(1) + self.candidate(candidates).unsqueeze(2)
        aware = clicks.unsqueeze(1) + distant.view_as(near) + near.tanh()
        reader = attend(self.salience(aware) + towards, present, aware)
        return (reader * candidates).sum(-1)


BASELINES: dict[str, Callable[[int], Tower]] = {
    "nrms": Nrms,
    "plm4nr": Plm4nr,
    "naml": Naml,
    "lstur": Lstur,
    "miner": Miner,
    "caum": Caum,
    # The article's side first, then the reader's.
    "gnr-sem-sem": partial(DualLevel, dual_article=False, dual_reader=False),
    "gnr-sem-dual": partial(DualLevel, dual_article=False),
    "gnr-dual-sem": partial(DualLevel, dual_reader=False),
    "gnr-dual-dual": DualLevel,
}
