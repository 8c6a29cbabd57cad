"""The one interface of the headline models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Protocol

from newsweave.config.settings import Settings
from newsweave.models.apart import apart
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
    proposer.name = _name(trained, untrained_model)
    return proposer


def load_background_proposer(trained: Tensors | None, settings: Settings) -> Proposer:
    """For a process that serves. Beam search is mostly Python, and would hold its GIL."""
    proposer = apart(_self_contained, trained, settings)
    proposer.name = _name(trained, settings.headline_model)
    return proposer


def _name(trained: Tensors | None, untrained_model: str) -> str:
    return note(trained, "name") if trained else untrained_model


def _self_contained(trained: Tensors | None, settings: Settings) -> Proposer:
    from newsweave.models.device import HALF_THREADS, use_threads
    from newsweave.models.encoder import Encoder

    use_threads(HALF_THREADS)
    encoder = cache(lambda: Encoder(settings.encoder_model))
    return _restored(trained, settings.headline_model, lambda texts: encoder().encode(texts))


def _restored(trained: Tensors | None, untrained_model: str, encode: Encode) -> Proposer:
    if trained and note(trained, "kind") == "pointer":
        from newsweave.models.headlines.pointer import PointerWriter

        return PointerWriter.restored(trained, encode)
    from newsweave.models.headlines.pretrained import PretrainedWriter

    return PretrainedWriter(note(trained, "base") if trained else untrained_model, trained)
