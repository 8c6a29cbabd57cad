"""Writes headlines with the pointer-generator, in whatever script it was trained on."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from newsweave.models.device import DEVICE
from newsweave.models.headlines.network import END, PAD, START, UNKNOWN, PointerNetwork, Source
from newsweave.models.headlines.proposer import BEAMS, Assignment
from newsweave.nlp.scripts import joined, tokens
from newsweave.registry.notes import note, with_notes, without_notes
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Encode

SPECIAL_WORDS = ["<pad>", "<unknown>", "<start>", "<end>"]
MAX_TEXT_TOKENS = 120
MAX_TITLE_TOKENS = 30


def padded(rows: Sequence[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD).to(DEVICE)


class Reading:
    """A text as numbers. Its own rare words follow the vocabulary's, and keep their spelling."""

    def __init__(self, text: str, writer: "PointerWriter") -> None:
        self._writer = writer
        found = tokens(text)[:MAX_TEXT_TOKENS]
        rare = dict.fromkeys(word.lower() for word in found if word.lower() not in writer.numbers)
        self._rare = {word: number for number, word in enumerate(rare, start=len(writer.words))}
        self.tokens = self.numbered(found)
        self._spellings = dict(zip(self.tokens, found, strict=False))

    def numbered(self, words: Sequence[str]) -> list[int]:
        known = self._writer.numbers
        return [*(known.get(word.lower()) or self._rare.get(word.lower(), UNKNOWN) for word in words), END]

    def spelled(self, numbers: Sequence[int]) -> str:
        words = [self._spellings.get(each) or self._writer.words[each] for each in numbers if each > END]
        text = joined(words)
        return text[:1].upper() + text[1:]


class PointerWriter:
    """`shortest` is the fewest tokens that a headline may have, which depends on the script."""

    name = "pointer"

    def __init__(self, words: list[str], interest_width: int, shortest: int, encode: Encode) -> None:
        self.words = words
        self.numbers = {word: number for number, word in enumerate(words)}
        self.network = PointerNetwork(len(words), interest_width).to(DEVICE).eval()
        self._shortest = shortest
        self._encode = encode

    @classmethod
    def restored(cls, tensors: Tensors, encode: Encode) -> "PointerWriter":
        width, shortest = tensors["interest.weight"].shape[1], int(note(tensors, "shortest"))
        writer = cls(note(tensors, "words").split(" "), width, shortest, encode)
        writer.network.load_state_dict(
            {name: torch.tensor(each) for name, each in without_notes(tensors).items()}
        )
        return writer

    def tensors(self) -> Tensors:
        weights = {name: each.cpu().numpy().copy() for name, each in self.network.state_dict().items()}
        return with_notes(weights, kind="pointer", words=" ".join(self.words), shortest=str(self._shortest))

    def interest_vector(self, interests: Sequence[str]) -> Tensor:
        """Zero for a reader with none."""
        if not interests:
            return torch.zeros(self.network.interest.in_features, device=DEVICE)
        return torch.tensor(self._encode(interests).mean(axis=0), device=DEVICE)

    def propose(self, assignments: Sequence[Assignment]) -> list[list[str]]:
        return [
            self._search(Reading(each.text, self), self.interest_vector(each.interests))
            for each in assignments
        ]

    @torch.no_grad()
    def _search(self, reading: Reading, interest: Tensor) -> list[str]:
        """Beam search, scored by mean log-probability."""
        source, state = self.network.read(padded([reading.tokens]), interest[None])
        beams, scores = [[START]], torch.zeros(1, device=DEVICE)
        finished: dict[str, float] = {}
        for length in range(1, MAX_TITLE_TOKENS + 1):
            sources = Source(*(part.expand(len(beams), *part.shape[1:]) for part in source))
            chances, state = self.network.write(sources, padded([beam[-1:] for beam in beams]), state)
            totals = scores[:, None] + chances[:, 0].log()
            for beam, row in zip(beams, totals, strict=True):
                if length > self._shortest and row[END] >= row.topk(BEAMS).values[-1]:
                    finished[reading.spelled(beam)] = float(row[END]) / length
                repeats = [beam[at + 1] for at in range(len(beam) - 1) if beam[at] == beam[-1]]
                row[[PAD, UNKNOWN, START, END, beam[-1], *repeats]] = -torch.inf
            if len(finished) >= 4 * BEAMS:
                break
            scores, best = totals.flatten().topk(BEAMS)
            parents, words = best // totals.shape[1], best % totals.shape[1]
            beams = [
                [*beams[parent], word] for parent, word in zip(parents.tolist(), words.tolist(), strict=True)
            ]
            state = state[0][:, parents], state[1][:, parents]
        return sorted(finished, key=finished.__getitem__, reverse=True)[:BEAMS]
