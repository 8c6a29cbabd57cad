"""Greedy decoding on OpenVINO GenAI, with prefix caching and prompt-lookup decoding."""

import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import openvino_genai as genai

from newsweave.models.ir import CONTEXT_TOKENS

BLOCK_TOKENS = 32
# The longest run of the last tokens that is looked up in the prompt, and how many are guessed from there.
NGRAM_TOKENS = 3
GUESSED_TOKENS = 5


class _Reply(genai.StreamerBase):  # type: ignore[misc]
    """Gathers the chosen tokens. A stopped pipeline's own result ends in guesses that it never checked."""

    def __init__(self, cpu_seconds: float) -> None:
        super().__init__()
        self.tokens: list[int] = []
        # Only the model's own work counts, or a busy hour would cut every reply short.
        self._end = time.process_time() + cpu_seconds

    def write(self, chosen: int | list[int]) -> Any:
        self.tokens += chosen if isinstance(chosen, list) else [chosen]
        status = genai.StreamingStatus
        return status.RUNNING if time.process_time() < self._end else status.STOP

    def end(self) -> None:
        pass


class OpenVinoDecoder:
    def __init__(self, folder: Path, threads: int) -> None:
        self._threads = threads
        scheduler = genai.SchedulerConfig()
        scheduler.enable_prefix_caching = True
        scheduler.num_kv_blocks = CONTEXT_TOKENS // BLOCK_TOKENS + 2
        self._pipeline = genai.LLMPipeline(
            folder,
            "CPU",
            scheduler_config=scheduler,
            prompt_lookup=True,
            INFERENCE_NUM_THREADS=threads,
            ENABLE_CPU_PINNING=False,
            # With these, activations are rounded to 8 bits as well, which is quicker than bfloat16.
            INFERENCE_PRECISION_HINT="f32",
            DYNAMIC_QUANTIZATION_GROUP_SIZE=64,
        )

    def generate(
        self, prompt: Sequence[int], max_tokens: int, ends: Collection[int], seconds: float
    ) -> list[int]:
        config = genai.GenerationConfig()
        config.max_new_tokens, config.eos_token_id, config.stop_token_ids = max_tokens, min(ends), set(ends)
        config.max_ngram_size, config.num_assistant_tokens = NGRAM_TOKENS, GUESSED_TOKENS
        reply = _Reply(seconds * self._threads)
        self._pipeline.generate(ov.Tensor(np.array([prompt], np.int64)), config, reply)
        return reply.tokens
