"""Products of rows with weights in 8 bits. A weight is laid out as torch's, and has a scale an output."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from newsweave.models.int8.graph import FUSED, Floats, Graph

Linears = Callable[[Graph, str, Sequence[Floats]], list[str]]
MIXED_CHANNELS = 32
_STEP, _ZERO = np.array(1 / 127, np.float32), np.array(128, np.uint8)


def linears(graph: Graph, rows: str, weights: Sequence[Floats]) -> list[str]:
    """The rows share one scale. It is the quickest way, and enough for a small encoder."""
    return [graph.op("DynamicQuantizeMatMul", rows, *_rounded(each), domain=FUSED) for each in weights]


def careful_linears(graph: Graph, rows: str, weights: Sequence[Floats]) -> list[str]:
    """For large models, where a few tokens and a few channels are hundreds of times the rest.

    Each row has its own scale, so a token's result does not depend on the others. Rows and weights are
    first turned by one Hadamard matrix, which leaves their product as it is and spreads an outlier over
    its neighbours (QuaRot, Ashkboos et al. 2024). The rows have the shape (1, tokens, channels).
    """
    width = weights[0].shape[1]
    turn = _hadamard(math.gcd(width, MIXED_CHANNELS))
    blocks = graph.op("Reshape", rows, np.array([-1, len(turn)]))
    rows = graph.op("Reshape", graph.op("MatMul", blocks, turn), np.array([1, -1, width]))
    peaks = graph.op("ReduceMax", graph.op("Abs", rows), np.array([-1]))
    peaks = graph.op("Max", peaks, np.array(1e-12, np.float32))
    whole_rows = graph.op("QuantizeLinear", graph.op("Div", rows, peaks), _STEP, _ZERO)
    products = []
    for weight in weights:
        whole, scales = _rounded((weight.reshape(-1, len(turn)) @ turn).reshape(weight.shape))
        product = graph.op("MatMulIntegerToFloat", whole_rows, whole, _STEP, scales, _ZERO, domain=FUSED)
        products.append(graph.op("Mul", product, peaks))
    return products


def _rounded(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _weight_limit()
    return np.rint(weight / scales[:, None]).astype(np.int8).T, scales


def _hadamard(size: int) -> Floats:
    """Orthonormal. The size is a power of two."""
    odd = np.bitwise_count(np.arange(size)[:, None] & np.arange(size)) % 2
    return (np.where(odd, -1, 1) / math.sqrt(size)).astype(np.float32)


@cache
def _weight_limit() -> int:
    """x86 without VNNI adds pairs of products in 16 bits, which overflow unless the weights keep to 7."""
    graph, width = Graph(), 64
    weights, scales = np.full((width, width), 127, np.int8), np.ones(width, np.float32)
    product = graph.op("DynamicQuantizeMatMul", graph.input("rows"), weights, scales, domain=FUSED)
    [sums] = graph.session([product]).run({"rows": np.ones((width, width), np.float32)})
    return 127 if np.allclose(sums, 127 * width, rtol=0.01) else 63
