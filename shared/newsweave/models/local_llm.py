from collections.abc import Sequence
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

from newsweave.config.settings import Settings
from newsweave.models.device import DEVICE, HALF_THREADS, use_threads
from newsweave.models.download import model_folder
from newsweave.models.llm import Message, Reply


class LocalLlm:
    def __init__(self, settings: Settings) -> None:
        folder = model_folder(settings.llm_model, "llm_model")
        self._name = settings.llm_model
        self._timeout = settings.llm_timeout_seconds
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        self._model: Any = AutoModelForCausalLM.from_pretrained(folder)
        self._model.to(DEVICE)

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        use_threads(HALF_THREADS)
        prompt = self._tokenizer.apply_chat_template(
            list(messages), add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(DEVICE)
        output = self._model.generate(
            **prompt, max_new_tokens=max_tokens, max_time=self._timeout, do_sample=False
        )
        tokens = output[0, prompt["input_ids"].shape[1] :].tolist()
        ends = self._model.generation_config.eos_token_id
        finished = tokens[-1] in (ends if isinstance(ends, list) else [ends])
        return Reply(
            self._tokenizer.decode(tokens, skip_special_tokens=True), self._name, cut_off=not finished
        )
