"""Exports a transformers chat model for OpenVINO GenAI.

The model's own code is traced, so no architecture is described here. It is traced without its weights,
which are then read from the safetensors and quantised one at a time.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import torch
from accelerate import init_empty_weights
from openvino import opset13 as ops
from openvino.frontend import ConversionExtension
from torch import Tensor
from transformers import AttentionInterface, AutoConfig, AutoModelForCausalLM

from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.ir import CONTEXT_TOKENS, MODEL_FILE, NotExportable
from newsweave.models.ir.kv_cache import KvCache
from newsweave.models.ir.quantise import weight_node

INPUTS = ("input_ids", "position_ids", "beam_idx", "attention_mask")


def export(checkpoint: Checkpoint, folder: Path) -> None:
    """Raises `NotExportable`."""
    cache = KvCache()
    try:
        with warnings.catch_warnings(action="ignore"):
            program, names = _trace(checkpoint)
            attention = ConversionExtension("newsweave.attention.default", cache.attention)
            traced = ov.convert_model(program, extension=attention)
    except MemoryError:
        raise
    except Exception as error:
        raise NotExportable(str(error).strip().partition("\n")[0]) from error
    tokens, positions, beams, *weights = traced.get_parameters()
    for name, parameter in zip(names, weights, strict=True):
        parameter.output(0).replace(weight_node(checkpoint.stored(name)).output(0))
    # OpenVINO GenAI expects a mask, though paged attention has no use for one.
    inputs = [tokens, positions, beams, ops.parameter([-1, -1], np.int64)]
    for name, parameter in zip(INPUTS, inputs, strict=True):
        parameter.friendly_name = name
        parameter.output(0).set_names({name})
    traced.output(0).set_names({"logits"})
    model = ov.Model(traced.get_results(), cache.writes(traced), inputs)
    ov.save_model(model, folder / MODEL_FILE, compress_to_fp16=False)


def _trace(checkpoint: Checkpoint) -> tuple[torch.export.ExportedProgram, list[str]]:
    """The program, and the names of the weights that it takes after its first three inputs."""
    config = AutoConfig.from_pretrained(checkpoint.folder)
    with init_empty_weights(include_buffers=False):
        model = AutoModelForCausalLM.from_config(  # type: ignore[no-untyped-call]
            config, dtype=torch.float32, attn_implementation="newsweave"
        )
    model.eval().tie_weights()
    shapes = {name: weight.shape for name, weight in model.named_parameters()}
    if not all(len(shape) <= 2 and name in checkpoint for name, shape in shapes.items()):
        raise NotExportable("its weights are not those of a plain, dense transformer")
    tokens, beams = torch.arange(6).reshape(2, 3), torch.zeros(2, dtype=torch.int32)
    free = torch.export.Dim.DYNAMIC
    program = torch.export.export(
        _WeightsAsInputs(model, list(shapes)),
        (tokens, tokens.clone(), beams, [torch.empty(()).expand(shape) for shape in shapes.values()]),
        dynamic_shapes=((free, free), (free, free), (free,), [None] * len(shapes)),
    )
    marks = program.graph.find_nodes(op="call_function", target=torch.ops.newsweave.attention.default)
    if len(marks) != config.num_hidden_layers:
        raise NotExportable("not all of its layers use transformers' attention")
    return program, list(shapes)


class _WeightsAsInputs(torch.nn.Module):
    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self._call = lambda weights, **inputs: torch.func.functional_call(
            model, dict(zip(names, weights, strict=True)), (), inputs
        )

    def forward(self, tokens: Tensor, positions: Tensor, beams: Tensor, weights: list[Tensor]) -> Any:
        return self._call(  # type: ignore[no-untyped-call]
            weights, input_ids=tokens, position_ids=positions, beams=beams, use_cache=False
        ).logits


@torch.library.custom_op("newsweave::attention", mutates_args=())
def _mark(query: Tensor, key: Tensor, value: Tensor, beams: Tensor, sizes: list[int], scale: float) -> Tensor:
    """Marks the place in the trace for `KvCache.attention`. It is traced and never run."""
    raise NotImplementedError


def _attend(_module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: Any, **options: Any) -> Any:
    if (options.get("sliding_window") or CONTEXT_TOKENS) < CONTEXT_TOKENS:
        raise NotExportable("it has sliding-window attention")
    if options.get("softcap") or options.get("s_aux") is not None or key.shape[3] != value.shape[3]:
        raise NotExportable("its attention is of an unusual kind")
    sizes = [query.shape[1], key.shape[1], query.shape[3]]
    scale = options.get("scaling") or query.shape[3] ** -0.5
    return _mark(query, key, value, options["beams"], sizes, scale).transpose(1, 2), None


_mark.register_fake(lambda query, *_: query.new_empty(query.shape))
AttentionInterface.register("newsweave", _attend)
