"""Text that travels with a model's weights, such as the name of its base model."""

import numpy as np

from newsweave.registry.weights import Tensors

PREFIX = "note."


def with_notes(tensors: Tensors, **notes: str) -> Tensors:
    return tensors | {PREFIX + name: np.frombuffer(text.encode(), np.uint8) for name, text in notes.items()}


def note(tensors: Tensors, name: str) -> str:
    return tensors[PREFIX + name].tobytes().decode()


def without_notes(tensors: Tensors) -> Tensors:
    return {name: each for name, each in tensors.items() if not name.startswith(PREFIX)}
