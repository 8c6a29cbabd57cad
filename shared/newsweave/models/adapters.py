"""LoRA adapters, which the registry keeps as tensors and servers read as PEFT folders."""

import json
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.numpy import save_file

from newsweave.registry.notes import note, with_notes, without_notes
from newsweave.registry.weights import Tensors

RANK = 16


def with_new_adapter(model: Any, modules: str | list[str], task: str) -> Any:
    torch.manual_seed(0)
    config = LoraConfig(task_type=task, r=RANK, lora_alpha=2 * RANK, target_modules=modules)
    return get_peft_model(model, config)


def adapter_tensors(model: Any, base: str) -> Tensors:
    config = model.peft_config["default"]
    modules = config.target_modules
    described = {
        "task_type": config.task_type,
        "r": config.r,
        "lora_alpha": config.lora_alpha,
        "target_modules": modules if isinstance(modules, str) else sorted(modules),
    }
    state = get_peft_model_state_dict(model, save_embedding_layers=False)
    tensors = {name: each.detach().float().cpu().numpy().copy() for name, each in state.items()}
    return with_notes(tensors, base=base, lora=json.dumps(described))


def with_adapter(model: Any, tensors: Tensors) -> Any:
    """The model with the adapter merged into its weights, so that it costs no time."""
    adapted = get_peft_model(model, _config(tensors))
    weights = {name: torch.tensor(each) for name, each in without_notes(tensors).items()}
    set_peft_model_state_dict(adapted, weights)
    return adapted.merge_and_unload().eval()


def save_peft_folder(tensors: Tensors, folder: Path) -> None:
    config = _config(tensors)
    config.base_model_name_or_path, config.inference_mode = note(tensors, "base"), True
    config.save_pretrained(str(folder))
    save_file(without_notes(tensors), folder / "adapter_model.safetensors")


def _config(tensors: Tensors) -> LoraConfig:
    return LoraConfig(**json.loads(note(tensors, "lora")))
