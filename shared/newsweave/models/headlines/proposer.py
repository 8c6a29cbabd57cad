"""The one interface of the headline models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Encode

HEADLINES = "headlines"
BEAMS = 6


@dataclass(frozen=True)
class Assignment:
    text: str
    interests: tuple[str, ...] = ()


class Proposer(Protocol):
    name: str

    def propose(self, assignments: Sequence[Assignment]) -> list[list[str]]:
        """For each, finished but unchecked headlines, the likeliest first. There may be none."""


def load_proposer(trained: Tensors | None, untrained_model: str, encode: Encode) -> Proposer:
    """May download for minutes. Raises `SetupError`."""
    proposer = _restored(trained, untrained_model, encode)
    proposer.name = note(trained, "name") if trained else untrained_model
    return proposer


def _restored(trained: Tensors | None, untrained_model: str, encode: Encode) -> Proposer:
    if trained and note(trained, "kind") == "pointer":
        from newsweave.models.headlines.pointer import PointerWriter

        return PointerWriter.restored(trained, encode)
    from newsweave.models.headlines.pretrained import PretrainedWriter

    return PretrainedWriter(note(trained, "base") if trained else untrained_model, trained)
