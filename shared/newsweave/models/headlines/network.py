"""The personal headline paper's network: Fastformer and Bi-LSTM, then a pointer-generator."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

PAD, UNKNOWN, START, END = range(4)
WIDTH = 128
HEADS = 4
DROPOUT = 0.3
State = tuple[Tensor, Tensor]


class Source(NamedTuple):
    """In `tokens`, a word outside the vocabulary has a number past its end, so that it can be copied."""

    tokens: Tensor
    states: Tensor
    keys: Tensor
    interest: Tensor


class Fastformer(nn.Module):
    """Equations 1 to 4: additive attention, whose cost is linear in the text's length."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.query_weights = nn.Parameter(torch.zeros(HEADS, WIDTH // HEADS))
        self.key_weights = nn.Parameter(torch.zeros(HEADS, WIDTH // HEADS))
        self.out = nn.Linear(WIDTH, WIDTH)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        queries, keys, values = self.project(words).unflatten(-1, (3, HEADS, -1)).unbind(2)
        query = self._pooled(queries, self.query_weights, present)
        key = self._pooled(query * keys, self.key_weights, present)
        mixed: Tensor = self.out((key * values).flatten(2)) + queries.flatten(2)
        return mixed

    @staticmethod
    def _pooled(vectors: Tensor, weights: Tensor, present: Tensor) -> Tensor:
        logits = (vectors * weights).sum(-1) / vectors.shape[-1] ** 0.5
        shares = logits.masked_fill(~present[..., None], -torch.inf).softmax(1)
        pooled: Tensor = (shares[..., None] * vectors).sum(1, keepdim=True)
        return pooled


class PointerNetwork(nn.Module):
    def __init__(self, words: int, interest_width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, WIDTH)
        self.dropout = nn.Dropout(DROPOUT)
        self.fastformer = Fastformer()
        self.norm = nn.LayerNorm(WIDTH)
        self.forwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.backwards = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True)
        self.interest = nn.Linear(interest_width, WIDTH, bias=False)
        self.first_state = nn.Linear(2 * WIDTH, WIDTH)
        self.decoder = nn.LSTM(2 * WIDTH, WIDTH, batch_first=True)
        self.key = nn.Linear(WIDTH, WIDTH, bias=False)
        self.query = nn.Linear(2 * WIDTH, WIDTH)
        self.attention = nn.Linear(WIDTH, 1, bias=False)
        self.follows = nn.Linear(WIDTH, 1)
        self.vocabulary = nn.Sequential(nn.Linear(2 * WIDTH, WIDTH), nn.Linear(WIDTH, words))
        self.switch = nn.Linear(4 * WIDTH, 1)

    def read(self, tokens: Tensor, interest: Tensor) -> tuple[Source, State]:
        present = tokens != PAD
        lengths = present.sum(1, keepdim=True)
        words = self._embedded(tokens)
        mixed = self.norm(words + self.fastformer(words, present))
        # Each text is reversed within its own length, so that padding is always read last.
        mirror = (lengths - 1 - torch.arange(tokens.shape[1], device=tokens.device)) % tokens.shape[1]
        backwards = self.backwards(mixed.take_along_dim(mirror[..., None], 1))[0]
        states = torch.cat([self.forwards(mixed)[0], backwards.take_along_dim(mirror[..., None], 1)], -1)
        reader = self.interest(interest)
        first = self.first_state(torch.cat([(states * present[..., None]).sum(1) / lengths, reader], -1))
        source = Source(tokens, states, self.key(self.dropout(states)), reader)
        return source, (first.tanh()[None], torch.zeros_like(first)[None])

    def write(self, source: Source, previous: Tensor, state: State) -> tuple[Tensor, State]:
        """Equations 15 to 18: the chance of each next word, after each of the `previous` ones.

        Beyond the paper, the decoder sees where its last word stands in the source, and may favour the
        word after that. A few thousand pairs are too few to learn copying without this.
        """
        words = self._embedded(previous)
        matches = (previous[..., None] == source.tokens[:, None]).float()
        copied = matches @ source.states / matches.sum(-1, keepdim=True).clamp(min=1)
        steps, state = self.decoder(torch.cat([words, copied], -1), state)
        reader = source.interest[:, None].expand_as(steps)
        query = self.query(torch.cat([steps, reader], -1))
        logits = self.attention((source.keys[:, None] + query[:, :, None]).tanh()).squeeze(-1)
        logits = logits + self.follows(steps) * nn.functional.pad(matches, (1, -1))
        attention = logits.masked_fill(source.tokens[:, None] == PAD, -torch.inf).softmax(-1)
        seen = self.dropout(torch.cat([steps, attention @ source.states], -1))
        generating = self.switch(torch.cat([seen, words, reader], -1)).sigmoid()
        chances = nn.functional.pad(
            generating * self.vocabulary(seen).softmax(-1), (0, source.tokens.shape[1])
        )
        places = source.tokens[:, None].expand_as(attention)
        return chances.scatter_add(-1, places, (1 - generating) * attention), state

    def forward(self, tokens: Tensor, interest: Tensor, titles: Tensor) -> Tensor:
        """The log-probability of each word of the titles, and zero for padding."""
        with torch.autocast(tokens.device.type, enabled=False):  # Small chances vanish in half precision.
            source, state = self.read(tokens, interest)
            chances, _ = self.write(source, nn.functional.pad(titles, (1, -1), value=START), state)
        return (chances.gather(-1, titles[..., None]).squeeze(-1) + 1e-9).log() * (titles != PAD)

    def _embedded(self, tokens: Tensor) -> Tensor:
        known = tokens.masked_fill(tokens >= self.embedding.num_embeddings, UNKNOWN)
        words: Tensor = self.dropout(self.embedding(known))
        return words
