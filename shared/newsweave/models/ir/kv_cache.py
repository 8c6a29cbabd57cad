"""Attention over a KV cache, in the form that OpenVINO GenAI finds and replaces with paged attention."""

from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops


class KvCache:
    def __init__(self) -> None:
        self._variables: dict[str, Any] = {}

    def attention(self, context: Any) -> Any:
        query, key, value, beams = map(context.get_input, range(4))
        sizes, scale = map(context.get_values_from_const_input, (4, 5))
        heads, groups, size = map(int, sizes)
        key, value = (
            _repeated(self._after_past(each, beams, groups, size), heads, groups, size)
            for each in (key, value)
        )
        query = ops.reshape(query, [0, heads, -1, size], special_zero=True)
        # Paged attention is causal by itself.
        mask = np.zeros((1, 1, 1, 1), np.float32)
        return ops.scaled_dot_product_attention(query, key, value, mask, np.float32(scale)).outputs()

    def writes(self, model: Any) -> list[Any]:
        """The nodes that store each layer's keys and values."""
        reads = [node for node in model.get_ordered_ops() if node.get_type_name() == "ReadValue"]
        return [ops.assign(_next(_next(read)), self._variables[read.get_variable_id()]) for read in reads]

    def _after_past(self, fresh: Any, beams: Any, groups: int, size: int) -> Any:
        layer, is_value = divmod(len(self._variables), 2)
        info = ov.op.util.VariableInfo()
        info.variable_id = f"past_key_values.{layer}.{'value' if is_value else 'key'}"
        info.data_shape, info.data_type = ov.PartialShape([-1, groups, -1, size]), ov.Type.f32
        variable = self._variables[info.variable_id] = ov.op.util.Variable(info)
        empty = ops.constant(np.zeros((1, groups, 0, size), np.float32))
        past = ops.gather(ops.read_value(empty, variable), beams, 0)
        return ops.concat([past, ops.reshape(fresh, [0, groups, -1, size], special_zero=True)], 2)


def _repeated(cached: Any, heads: int, groups: int, size: int) -> Any:
    """Grouped-query attention shares each key and value between several heads."""
    if heads == groups:
        return cached
    times = [1, 1, heads // groups, 1, 1]
    repeats = ops.broadcast(ops.unsqueeze(cached, 2), times, broadcast_spec="BIDIRECTIONAL")
    return ops.reshape(repeats, [0, heads, -1, size], special_zero=True)


def _next(node: Any) -> Any:
    [target] = node.output(0).get_target_inputs()
    return target.get_node()
