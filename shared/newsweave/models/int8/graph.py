"""Builds a graph from operators and weights. A value is known by its name."""

import ctypes
import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]
Operand = str | NDArray[Any]
FUSED = "com.microsoft"
# Larger constants are handed over beside the graph, whose format holds 2 GB at most.
INLINE_BYTES = 2**16


class Graph:
    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._serials = count()
        self._inputs: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def input(self, name: str, dtype: type = np.float32) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = np.asarray(value, order="C")
        return name

    def ops(self, results: int, kind: str, *operands: Operand, **attributes: Any) -> list[str]:
        """An operator with several outputs."""
        inputs = [each if isinstance(each, str) else self.constant(each) for each in operands]
        outputs = [f"{kind}{next(self._serials)}" for _ in range(results)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self.ops(1, kind, *operands, **attributes)[0]

    def stacked(self, bounds: str, body: Callable[[str, str], str]) -> str:
        """Stacks the vector `body(start, end)` for each row of `bounds`.

        A loop in Python would wait for the GIL after each row, for longer than the row takes.
        """
        outer, self._nodes = self._nodes, []
        row = helper.make_tensor_value_info("row", TensorProto.INT64, None)
        result = body(*self.ops(2, "Split", row.name, num_outputs=2))
        step = helper.make_graph(self._nodes, "step", [row], [_floats(result, [None])])
        self._nodes = outer
        return self.op("Scan", bounds, body=step, num_scan_inputs=1)

    def session(self, outputs: Sequence[str], threads: int = 1) -> "Session":
        """Ends the graph."""
        session = self._load(outputs, threads)
        self._constants.clear()
        # glibc would keep the copies that were made on the way, which are larger than the model.
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
        return session

    def _load(self, outputs: Sequence[str], threads: int) -> "Session":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # A thread that spins takes a core from serving.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # It would keep a plan for every length of input.
        # Or its arena would keep the weights as they were before packing, too.
        options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        large = {name: each for name, each in self._constants.items() if each.nbytes > INLINE_BYTES}
        handed = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in large.values()]
        options.add_external_initializers(list(large), handed)
        constants = [
            _placeholder(name, each) if name in large else numpy_helper.from_array(each, name)
            for name, each in self._constants.items()
        ]
        results = list(map(_floats, outputs))
        model = helper.make_model(
            helper.make_graph(self._nodes, "model", self._inputs, results, constants),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(FUSED, 1)],
        )
        return Session(
            onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        )


class Session:
    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session = session

    def run(self, inputs: Mapping[str, NDArray[Any]]) -> list[Floats]:
        """Releases the GIL. Any number of threads may call it at once."""
        outputs: list[Floats] = self._session.run(None, inputs)
        return outputs


def _floats(name: str, shape: list[int | None] | None = None) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)


def _placeholder(name: str, value: NDArray[Any]) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(value.dtype)
    tensor = TensorProto(name=name, data_type=kind, dims=value.shape, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=name)
    return tensor
