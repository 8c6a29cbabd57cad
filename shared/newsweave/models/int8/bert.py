"""A sentence-transformers model that is BERT with mean pooling, as the MiniLMs and E5s are."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, pairwise

import numpy as np

from newsweave.models.hardware import CORES
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.graph import FUSED, Floats, Graph
from newsweave.models.int8.layers import Layers
from newsweave.models.int8.linear import linears

WORDS = "embeddings.word_embeddings.weight"
BULK_TEXTS = 16
TEXTS_A_RUN = 32


class BertEncoder:
    @staticmethod
    def fits(model: Checkpoint) -> bool:
        steps = [module["type"].rpartition(".")[2] for module in model.json("modules.json")]
        pooling = model.json("1_Pooling/config.json")
        modes = [
            value if key == "pooling_mode" else key
            for key, value in pooling.items()
            if "_mode" in key and value
        ]
        return (
            steps in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
            and modes in (["mean"], ["pooling_mode_mean_tokens"])
            and not model.json("config_sentence_transformers.json").get("default_prompt_name")
            and not model.json("sentence_bert_config.json").get("do_lower_case")
            and model.fits(WORDS, model_type="bert", hidden_act="gelu", position_embedding_type="absolute")
        )

    def __init__(self, model: Checkpoint) -> None:
        self._words = model.stored(WORDS)
        kind = model["embeddings.token_type_embeddings.weight"][0]
        places = model["embeddings.position_embeddings.weight"] + kind
        stated = model.json("sentence_bert_config.json").get("max_seq_length")
        stated = stated or model.json("tokenizer_config.json").get("model_max_length") or len(places)
        self._tokenizer = model.tokenizer()
        self._tokenizer.enable_truncation(min(stated, len(places)))
        graph = Graph()
        layers = Layers(graph, model, linears)
        words, places = graph.input("words"), graph.constant(places[None])
        along = np.array([1])

        def vector(start: str, end: str) -> str:
            own_words = graph.op("Slice", words, start, end, along)
            own_places = graph.op("Slice", places, np.array([0]), graph.op("Sub", end, start), along)
            states = layers.normed(graph.op("Add", own_words, own_places), "embeddings.LayerNorm")
            for index in range(model.config["num_hidden_layers"]):
                states = _layer(layers, states, f"encoder.layer.{index}")
            return graph.op("ReduceMean", states, np.array([0, 1]), keepdims=0)

        self._session = graph.session([graph.stacked(graph.input("bounds", np.int64), vector)])

    def encode(self, texts: Sequence[str]) -> Floats:
        tokens = [each.ids for each in self._tokenizer.encode_batch_fast([text.strip() for text in texts])]
        if len(tokens) < BULK_TEXTS:
            return self._encode(tokens)
        size = min(TEXTS_A_RUN, math.ceil(len(tokens) / CORES))
        parts = [tokens[start : start + size] for start in range(0, len(tokens), size)]
        with ThreadPoolExecutor(CORES, "encoder") as threads:
            return np.concatenate(list(threads.map(self._encode, parts)))

    def _encode(self, tokens: list[list[int]]) -> Floats:
        words = self._words[list(chain.from_iterable(tokens))].astype(np.float32, copy=False)
        bounds = np.array(list(pairwise(accumulate(map(len, tokens), initial=0))), np.int64)
        return self._session.run({"words": words[None], "bounds": bounds})[0]


def _layer(layers: Layers, states: str, layer: str) -> str:
    asked = layers.dense(states, *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value")))
    heads = layers.model.config["num_attention_heads"]
    attended = layers.graph.op("MultiHeadAttention", *asked, num_heads=heads, domain=FUSED)
    return layers.after_attention(states, attended, layer)
