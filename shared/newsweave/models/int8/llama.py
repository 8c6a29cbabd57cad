"""A chat model of Llama's architecture, as SmolLM2 is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsweave.models.hardware import HALF_CORES
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.int8.graph import FUSED, Floats, Graph
from newsweave.models.int8.layers import Layers
from newsweave.models.int8.linear import careful_linears

WORDS = "model.embed_tokens.weight"
ROOM_STEP = 256


@dataclass
class Past:
    """The keys and values of the tokens read so far: (2 a layer, 1, heads, room for tokens, channels)."""

    array: Floats

    def make_room(self, tokens: int) -> None:
        if (lacking := tokens - self.array.shape[3]) > 0:
            self.array = np.pad(self.array, [(0, 0), (0, 0), (0, 0), (0, lacking + ROOM_STEP), (0, 0)])


class LlamaDecoder:
    @staticmethod
    def fits(model: Checkpoint) -> bool:
        rope = model.config.get("rope_parameters") or {}
        return (
            model.fits(
                WORDS, model_type="llama", hidden_act="silu", rope_scaling=None, quantization_config=None
            )
            and rope.get("rope_type", "default") == "default"
            and _head_size(model) % 16 == 0  # The attention operator asks for this.
        )

    def __init__(self, model: Checkpoint) -> None:
        config = model.config
        self._words = model.stored(WORDS)
        self._past_shape = (2 * config["num_hidden_layers"], 1, _shared_heads(model), 0, _head_size(model))
        graph = Graph()
        layers = Layers(graph, model, careful_linears)
        states = graph.input("words")
        lengths = graph.input("last", np.int32), graph.input("total", np.int32)
        turns = [graph.constant(each) for each in _rotations(model)]
        self._presents: list[str] = []
        for index in range(config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            past = graph.input(f"past{2 * index}"), graph.input(f"past{2 * index + 1}")
            states, *presents = _attend(layers, states, [*past, *lengths, *turns], layer)
            states = _feed_forward(layers, states, layer)
            self._presents += presents
        states = graph.op("Slice", states, graph.input("first", np.int64), np.array([2**31]), np.array([1]))
        head = "lm_head" if "lm_head.weight" in model else WORDS.removesuffix(".weight")
        [self._logits] = layers.dense(_normed(layers, states, "model.norm"), head)
        self._session = graph.session([self._logits, *self._presents], HALF_CORES)

    def new_past(self) -> Past:
        return Past(np.zeros(self._past_shape, np.float32))

    def logits(self, past: Past, kept: int, fresh: Sequence[int], count: int) -> Floats:
        total = kept + len(fresh)
        past.make_room(total)
        inputs = {
            "words": self._words[list(fresh)].astype(np.float32)[None],
            "last": np.array([total - 1], np.int32),
            "total": np.array([total], np.int32),
            "first": np.array([-count]),
        } | {f"past{index}": each for index, each in enumerate(past.array)}
        logits = np.empty((count, len(self._words)), np.float32)
        presents = dict(zip(self._presents, past.array, strict=True))
        self._session.run_in_place(inputs, {self._logits: logits[None]} | presents)
        return logits


def _head_size(model: Checkpoint) -> int:
    return int(
        model.config.get("head_dim") or model.config["hidden_size"] // model.config["num_attention_heads"]
    )


def _shared_heads(model: Checkpoint) -> int:
    return int(model.config.get("num_key_value_heads") or model.config["num_attention_heads"])


def _rotations(model: Checkpoint) -> tuple[Floats, Floats]:
    """The cosines and sines of each position's rotary angles."""
    base, size = (
        (model.config.get("rope_parameters") or model.config).get("rope_theta", 1e4),
        _head_size(model),
    )
    angles = np.arange(model.config["max_position_embeddings"])[:, None] / base ** (
        np.arange(0, size, 2) / size
    )
    return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)


def _normed(layers: Layers, states: str, name: str) -> str:
    scale, epsilon = layers.model[f"{name}.weight"], float(layers.model.config["rms_norm_eps"])
    return layers.graph.op("SimplifiedLayerNormalization", states, scale, epsilon=epsilon, axis=-1)


def _attend(layers: Layers, states: str, context: Sequence[str], layer: str) -> list[str]:
    """The new states, keys and values."""
    normed = _normed(layers, states, f"{layer}.input_layernorm")
    attended, *presents = layers.graph.ops(
        3,
        "GroupQueryAttention",
        *layers.dense(normed, *(f"{layer}.self_attn.{part}_proj" for part in "qkv")),
        *context,
        num_heads=layers.model.config["num_attention_heads"],
        kv_num_heads=_shared_heads(layers.model),
        do_rotary=1,
        domain=FUSED,
    )
    return [layers.graph.op("Add", states, *layers.dense(attended, f"{layer}.self_attn.o_proj")), *presents]


def _feed_forward(layers: Layers, states: str, layer: str) -> str:
    graph, normed = layers.graph, _normed(layers, states, f"{layer}.post_attention_layernorm")
    gate, up = layers.dense(normed, f"{layer}.mlp.gate_proj", f"{layer}.mlp.up_proj")
    wide = graph.op(
        "Mul", graph.op("QuickGelu", gate, alpha=1.0, domain=FUSED), up
    )  # With this alpha it is SiLU.
    return graph.op("Add", states, *layers.dense(wide, f"{layer}.mlp.down_proj"))
