"""DeBERTa-v3 (He et al. 2021), as a classifier of pairs and as an encoder of tokens."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from newsweave.models.hardware import HALF_CORES
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.graph import FUSED, Floats, Graph
from newsweave.models.int8.layers import Layers
from newsweave.models.int8.linear import careful_linears

WORDS = "deberta.embeddings.word_embeddings.weight"
BUCKETS = 256
FURTHEST = 511
_VERSION_3 = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_buckets": BUCKETS,
    "max_position_embeddings": FURTHEST + 1,
    "max_relative_positions": -1,
    "position_biased_input": False,
    "share_att_key": True,
    "relative_attention": True,
    "type_vocab_size": 0,
    "conv_kernel_size": 0,
    "pos_att_type": ["p2c", "c2p"],
}
_OTHERWISE_BY_DEFAULT = {
    "norm_rel_ebd",
    "position_buckets",
    "position_biased_input",
    "share_att_key",
    "relative_attention",
    "pos_att_type",
}


class DebertaClassifier:
    @staticmethod
    def fits(model: Checkpoint) -> bool:
        return model.fits(WORDS, **_VERSION_3) and model.config.keys() >= _OTHERWISE_BY_DEFAULT

    def __init__(self, model: Checkpoint, max_tokens: int) -> None:
        self._max_tokens = max_tokens
        self._tokenizer = _tokenizer(model)
        self._inputs = _Inputs(model)
        graph = Graph()
        states = _states(graph, model, model.config["num_hidden_layers"])
        pooled = graph.op("Gather", states, np.array(0), axis=1)
        pooled = graph.op("Gemm", pooled, model["pooler.dense.weight"], model["pooler.dense.bias"], transB=1)
        head = model["classifier.weight"], model["classifier.bias"]
        self._session = graph.session(
            [graph.op("Gemm", graph.op("Gelu", pooled), *head, transB=1)], HALF_CORES
        )

    def length(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        return [self._session.run(self._inputs.of(self._tokens(pair)))[0][0].tolist() for pair in pairs]

    def _tokens(self, pair: tuple[str, str]) -> list[int]:
        first, second = (self._tokenizer.encode(text, add_special_tokens=False) for text in pair)
        first.truncate(self._max_tokens - len(second) - self._tokenizer.num_special_tokens_to_add(True))
        tokens: list[int] = self._tokenizer.post_process(first, second).ids
        return tokens


class DebertaEncoder:
    """Gives each token's hidden state after the first `depth` layers."""

    def __init__(self, model: Checkpoint, depth: int) -> None:
        self.tokenizer = _tokenizer(model)
        self._inputs = _Inputs(model)
        graph = Graph()
        self._session = graph.session([_states(graph, model, depth)], HALF_CORES)

    def states(self, tokens: list[int]) -> Floats:
        states: Floats = self._session.run(self._inputs.of(tokens))[0][0]
        return states


class _Inputs:
    def __init__(self, model: Checkpoint) -> None:
        self._words = model.stored(WORDS)
        self._heads = model.config["num_attention_heads"]

    def of(self, tokens: list[int]) -> dict[str, NDArray[Any]]:
        places = np.arange(len(tokens))
        buckets = _bucket(places[:, None] - places)
        first, last = buckets.min(), buckets.max() + 1
        shape = (1, self._heads, *buckets.shape)
        return {
            "words": self._words[tokens].astype(np.float32)[None],
            "first": np.array([first]),
            "last": np.array([last]),
            "to_keys": np.ascontiguousarray(np.broadcast_to(buckets - first, shape)),
            "to_queries": np.ascontiguousarray(np.broadcast_to(buckets.T - first, shape)),
        }


def _tokenizer(model: Checkpoint) -> Tokenizer:
    tokenizer = model.tokenizer()
    tokenizer.encode_special_tokens = True  # "[SEP]" in an article is only text.
    return tokenizer


def _states(graph: Graph, model: Checkpoint, depth: int) -> str:
    layers = Layers(graph, model, careful_linears)
    states = layers.normed(graph.input("words"), "deberta.embeddings.LayerNorm")
    for name in ("first", "last", "to_keys", "to_queries"):
        graph.input(name, np.int64)
    distances = _distance_vectors(model)
    for index in range(depth):
        layer = f"deberta.encoder.layer.{index}"
        attended = _attention(layers, states, distances, f"{layer}.attention.self")
        states = layers.after_attention(states, attended, layer)
    return states


def _bucket(distances: NDArray[np.int64]) -> NDArray[np.int64]:
    """The row of each distance's vector. Far distances share rows, on a logarithmic scale."""
    near, size = BUCKETS // 2, np.abs(distances)
    far = np.ceil(np.log(np.maximum(size, near) / near) / math.log(FURTHEST / near) * (near - 1)) + near
    signed = np.where(size <= near, distances, np.sign(distances) * far).astype(np.int64)
    return np.clip(signed + BUCKETS, 0, 2 * BUCKETS - 1)


def _distance_vectors(model: Checkpoint) -> Floats:
    graph = Graph()
    table = graph.constant(model["deberta.encoder.rel_embeddings.weight"])
    normed = Layers(graph, model, careful_linears).normed(table, "deberta.encoder.LayerNorm")
    return graph.session([normed]).run({})[0]


def _attention(layers: Layers, states: str, distances: Floats, name: str) -> str:
    """Disentangled attention, equation 4: the terms between content and distance are a bias."""
    graph, model = layers.graph, layers.model
    heads = model.config["num_attention_heads"]
    scale = 1 / math.sqrt(3 * distances.shape[1] / heads)
    query, key, value = layers.dense(states, *(f"{name}.{part}_proj" for part in ("query", "key", "value")))

    def against_distances(content: str, part: str, rows: str) -> str:
        # These do not depend on the text, so they are projected once, and only those in reach are read.
        projected = distances @ model[f"{name}.{part}_proj.weight"].T + model[f"{name}.{part}_proj.bias"]
        table = (scale * projected).reshape(len(distances), heads, -1).transpose(1, 0, 2)
        in_reach = graph.op("Slice", table, "first", "last", np.array([1]))
        split = graph.op("Reshape", content, np.array([0, 0, heads, -1]))
        by_head = graph.op("Transpose", split, perm=[0, 2, 1, 3])
        scores = graph.op("FusedMatMul", by_head, in_reach, transB=1, domain=FUSED)
        return graph.op("GatherElements", scores, rows, axis=3)

    from_keys = graph.op("Transpose", against_distances(key, "query", "to_queries"), perm=[0, 1, 3, 2])
    bias = graph.op("Add", against_distances(query, "key", "to_keys"), from_keys)
    return graph.op(
        "MultiHeadAttention", query, key, value, "", "", bias, num_heads=heads, scale=scale, domain=FUSED
    )
