"""The parts that transformers have in common, by the names of their weights."""

from dataclasses import dataclass

from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.graph import Graph
from newsweave.models.int8.linear import Linears


@dataclass(frozen=True)
class Layers:
    graph: Graph
    model: Checkpoint
    linears: Linears

    def dense(self, rows: str, *names: str) -> list[str]:
        """Linear layers that read the same rows."""
        products = self.linears(self.graph, rows, [self.model[f"{name}.weight"] for name in names])
        return [
            self.graph.op("Add", product, self.model[bias]) if bias in self.model else product
            for product, bias in zip(products, (f"{name}.bias" for name in names), strict=True)
        ]

    def normed(self, rows: str, name: str) -> str:
        # SkipLayerNormalization, which would take in the sum before it, is several times slower.
        scale, shift = self.model[f"{name}.weight"], self.model[f"{name}.bias"]
        epsilon = float(self.model.config["layer_norm_eps"])
        return self.graph.op("LayerNormalization", rows, scale, shift, epsilon=epsilon)

    def after_attention(self, states: str, attended: str, layer: str) -> str:
        """The rest of a layer of BERT or its kin."""
        [mixed] = self.dense(attended, f"{layer}.attention.output.dense")
        states = self.normed(self.graph.op("Add", mixed, states), f"{layer}.attention.output.LayerNorm")
        [wide] = self.dense(states, f"{layer}.intermediate.dense")
        [narrow] = self.dense(self.graph.op("Gelu", wide), f"{layer}.output.dense")
        return self.normed(self.graph.op("Add", narrow, states), f"{layer}.output.LayerNorm")
