"""The learned part of story assignment: the space in which articles are compared (GNR 4.2.2)."""

from dataclasses import dataclass

from newsweave.registry.weights import Tensors
from newsweave.storage.vectors import Vectors, unit

NAME = "relations"


@dataclass(frozen=True)
class RelationModel:
    """The built-in model is the encoder's own space.

    `scale` and `offset` put a trained space's cosines back on the encoder's scale, so that the story
    probability stays calibrated.
    """

    projection: Vectors | None = None
    scale: float = 1.0
    offset: float = 0.0

    @classmethod
    def of(cls, tensors: Tensors) -> "RelationModel":
        scale, offset = map(float, tensors["calibration"])
        return cls(tensors["projection"], scale, offset)

    def project(self, vectors: Vectors) -> Vectors:
        return vectors if self.projection is None else unit(vectors @ self.projection)

    def calibrated(self, cosine: float) -> float:
        return self.scale * cosine + self.offset
