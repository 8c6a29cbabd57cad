"""The product's own prompts, answered by its local LLM and by `transformers.generate`."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.speed.comparison import Comparison
from newsweave.cli.lines import article_from
from newsweave.cli.stories import Models, Order
from newsweave.config.settings import Settings
from newsweave.evaluation.stories.datasets import members, records
from newsweave.models.download import model_folder
from newsweave.models.hardware import HALF_CORES
from newsweave.models.llm import Llm, Message, Reply
from newsweave.models.local_llm import LocalLlm, chat_tokens
from newsweave.themes.llm_themes import ask_for_themes

TARGET = 3
STORIES = 3
ARTICLES = 30

Call = tuple[Sequence[Message], int]


class _Recorder:
    """Passes calls on, and keeps them for the baseline."""

    def __init__(self, llm: Llm) -> None:
        self._llm = llm
        self.calls: list[Call] = []
        self.tokens, self.seconds = 0, 0.0

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        started = time.perf_counter()
        reply = self._llm.chat(messages, max_tokens)
        self.seconds += time.perf_counter() - started
        self.tokens += reply.reply_tokens + (not reply.cut_off)  # The baseline counts its closing token.
        self.calls.append((messages, max_tokens))
        return reply


def measure(news: Path) -> Iterator[Comparison]:
    models = Models(Settings())
    folder = model_folder(models.settings.llm_model, "llm_model")
    plainly = partial(
        _plain_rate, AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    )
    # Both get the cores that a server gives its LLM.
    models.llm = llm = LocalLlm(models.settings, threads=HALF_CORES)
    sample = random.Random(0).sample

    def narrate(cluster: Any) -> None:
        Order.model_validate({"articles": members(cluster, "story")}).fused(models)

    def name_themes(row: Any) -> None:
        ask_for_themes(models.llm, article_from({"text": row["text"], "category": row["category"]}))

    work: list[tuple[str, Callable[[Any], None], list[Any]]] = [
        ("themes", name_themes, sample(records(news / "stories/current-events.jsonl"), ARTICLES + 1)),
        ("narratives", narrate, sample(records(news / "neus/val.jsonl"), STORIES + 1)),
    ]
    for name, do, (first, *rest) in work:
        do(first)  # A worker has read the start of each prompt long ago.
        models.llm = recorder = _Recorder(llm)
        for each in rest:
            do(each)
        models.llm = llm
        given, ours = f"{name}, {len(recorder.calls)} calls", recorder.tokens / recorder.seconds
        yield Comparison("Local generation", given, ours, plainly(recorder.calls), "tokens/s", TARGET)


def _plain_rate(model: Any, tokenizer: Any, calls: Sequence[Call]) -> float:
    torch.set_num_threads(HALF_CORES)
    model.generate(**tokenizer("News", return_tensors="pt"), max_new_tokens=2)
    tokens, started = 0, time.perf_counter()
    for messages, max_tokens in calls:
        prompt = torch.tensor([chat_tokens(tokenizer, messages)])
        # Some models' own settings ask for sampling, or switch the KV cache off.
        output = model.generate(prompt, max_new_tokens=max_tokens, do_sample=False, use_cache=True)
        tokens += output.shape[1] - prompt.shape[1]
    return tokens / (time.perf_counter() - started)
