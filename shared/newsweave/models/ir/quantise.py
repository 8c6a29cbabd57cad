"""Weights in 8 bits, with a scale and a zero point for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from openvino import opset13 as ops

ROWS_AT_ONCE = 256
TOP = 255


def weight_node(weight: NDArray[Any]) -> Any:
    """OpenVINO knows this pattern, and multiplies in 8 bits without expanding the matrix."""
    if weight.ndim < 2:
        return ops.constant(weight.astype(np.float32))
    values = np.empty(weight.shape, np.uint8)
    zeros, scales = np.empty((len(weight), 1), np.uint8), np.empty((len(weight), 1), np.float16)
    for start in range(0, len(weight), ROWS_AT_ONCE):
        at = slice(start, start + ROWS_AT_ONCE)
        rows = weight[at].astype(np.float32)
        low, high = rows.min(1, keepdims=True, initial=0), rows.max(1, keepdims=True, initial=0)
        scales[at] = np.maximum((high - low) / TOP, np.finfo(np.float16).smallest_subnormal)
        step = scales[at].astype(np.float32)
        zeros[at] = np.rint(-low / step).clip(0, TOP)
        values[at] = (np.rint(rows / step) + zeros[at]).clip(0, TOP)
    centred = ops.subtract(*(ops.convert(ops.constant(each), np.float16) for each in (values, zeros)))
    return ops.convert(ops.multiply(centred, ops.constant(scales)), np.float32)
