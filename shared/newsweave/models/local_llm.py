"""A chat model on this machine: on OpenVINO for a CPU, and on transformers for a GPU."""

import logging
from collections.abc import Collection, Sequence
from typing import Any, Protocol

from transformers import AutoTokenizer

from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.models.download import model_folder
from newsweave.models.hardware import CORES, free_memory, has_gpu
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.ir import CONTEXT_TOKENS, NotExportable
from newsweave.models.ir.store import exported
from newsweave.models.llm import Message, PromptRefused, Reply, without_reasoning
from newsweave.registry.notes import note
from newsweave.registry.weights import Tensors

log = logging.getLogger(__name__)
# Besides the weights: the libraries, the KV cache, and a matrix in the middle of its conversion.
WORKING_BYTES = 0.8e9
BYTES_A_WEIGHT = 1.2


class Decoder(Protocol):
    def generate(
        self, prompt: Sequence[int], max_tokens: int, ends: Collection[int], seconds: float
    ) -> list[int]:
        """The tokens that follow the prompt, with the one that ended the reply, if any did."""


class LocalLlm:
    """Greedy decoding with reasoning switched off, for one thread at a time."""

    def __init__(self, settings: Settings, adapter: Tensors | None = None, threads: int = CORES) -> None:
        """An adapter's notes name it and its base model."""
        base = note(adapter, "base") if adapter else settings.llm_model
        self._name = note(adapter, "name") if adapter else base
        self._timeout = settings.llm_timeout_seconds
        if base.lower().endswith((".gguf", "-gguf")):
            raise SetupError(f"{base} is a GGUF model. Serve it with llama.cpp or Ollama, and set llm_url.")
        # Chat models are published in 16 bits.
        folder = model_folder(base, "llm_model", lambda size: _check_memory(base, size / 2 * BYTES_A_WEIGHT))
        model = Checkpoint(folder, adapter)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, clean_up_tokenization_spaces=False)
        if not self._tokenizer.chat_template:
            raise SetupError(f"{base} has no chat template. Set llm_model to a chat or instruct model.")
        self._decoder = _fastest(model, self._name, adapter, threads)
        self._context = min(model.config.get("max_position_embeddings", CONTEXT_TOKENS), CONTEXT_TOKENS)
        ends = (model.config | model.json("generation_config.json")).get("eos_token_id")
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        prompt = chat_tokens(self._tokenizer, messages)
        if len(prompt) + max_tokens > self._context:
            raise PromptRefused(f"The prompt and its reply do not fit the context of {self._context} tokens")
        reply = self._decoder.generate(prompt, max_tokens, self._ends, self._timeout)[:max_tokens]
        end = next((at for at, token in enumerate(reply) if token in self._ends), None)
        text = without_reasoning(self._tokenizer.decode(reply[:end], skip_special_tokens=True))
        return Reply(text, self._name, end is None, prompt_tokens=len(prompt), reply_tokens=len(reply[:end]))


def chat_tokens(tokenizer: Any, messages: Sequence[Message]) -> list[int]:
    """The prompt as the model reads it, up to the start of its answer."""
    tokens: list[int] = tokenizer.apply_chat_template(
        list(messages), add_generation_prompt=True, enable_thinking=False, return_dict=True
    )["input_ids"]
    return tokens


def _fastest(model: Checkpoint, name: str, adapter: Tensors | None, threads: int) -> Decoder:
    if not has_gpu():
        from newsweave.models.ir.decoder import OpenVinoDecoder

        _check_memory(name, model.count_weights() * BYTES_A_WEIGHT)
        try:
            with exported(model, name) as folder:
                return OpenVinoDecoder(folder, threads)
        except (NotExportable, RuntimeError) as error:  # The latter is OpenVINO's only kind.
            reason = str(error).strip().rpartition("\n")[2]
            log.warning("%s runs on transformers, which is slower than OpenVINO: %s", name, reason)
    from newsweave.models.precision import fastest_dtype
    from newsweave.models.torch_decoder import TorchDecoder

    _check_memory(name, model.count_weights() * fastest_dtype().itemsize)
    return TorchDecoder(str(model.folder), adapter, threads)


def _check_memory(name: str, weight_bytes: float) -> None:
    """Past the limit, the system might kill the server in place of the model."""
    if not has_gpu() and (needed := weight_bytes + WORKING_BYTES) > (free := free_memory()):
        raise SetupError(
            f"{name} needs {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. Narratives stay "
            "extracts until there is more, or you set a smaller llm_model, or llm_url."
        )
