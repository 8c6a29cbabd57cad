"""Trains the tagger's adapter and heads on labelled articles."""

import json
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from tokenizers import Tokenizer
from torch.nn import functional
from transformers import AutoModel, get_linear_schedule_with_warmup

from newsweave.evaluation.analysis.corpus import Labelled
from newsweave.models.device import DEVICE
from newsweave.models.int8.checkpoint import Checkpoint
from newsweave.models.precision import fastest_dtype
from newsweave.nlp.sentences import QUOTATION_MARKS
from newsweave.nlp.tagger import EXCLUSIVE, FLAGS, HEADS, LAYERS
from newsweave.nlp.tokens import Ranges, Tokens, pooled
from newsweave.registry.notes import with_notes
from newsweave.registry.weights import Tensors

log = logging.getLogger(__name__)
LORA = {"r": 8, "lora_alpha": 16}
ADAPTED = r".*layer\.[4-9]\..*(query_proj|value_proj|dense)"
RANGES = {"genre": 3, "role": 3, "word": 1, "end": 2, "cut": 2, "attribution": 2, "flags": 3}
# Rare labels would otherwise count for little beside the roles.
LOSS_WEIGHTS = {"genre": 0.6, "role": 1, "word": 1.5, "end": 1, "cut": 3, "attribution": 1, "flags": 6}
BATCH_TOKENS = 650
LEARNING_RATE = 1.5e-3
UNTITLED_SHARE = 0.2


@dataclass(frozen=True)
class Example:
    tokens: Tokens
    targets: dict[str, tuple[Ranges, list[int] | list[list[bool]]]]


def train(articles: Sequence[Labelled], folder: str, epochs: int) -> Tensors:
    torch.manual_seed(0)
    chance, tokenizer, dtype = random.Random(0), Checkpoint(folder).tokenizer(), fastest_dtype()
    no_dropout: dict[str, Any] = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    base = AutoModel.from_pretrained(folder, dtype=dtype, num_hidden_layers=LAYERS, **no_dropout)
    model = get_peft_model(base, LoraConfig(target_modules=ADAPTED, **LORA)).to(DEVICE)  # type: ignore[arg-type]
    width = base.config.hidden_size
    heads = torch.nn.ModuleDict(
        {name: torch.nn.Linear(RANGES[name] * width, len(labels)) for name, labels in HEADS.items()}
    ).to(DEVICE)
    batches = [
        batch
        for _ in range(epochs)
        for batch in _batches([_example(_varied(each, chance), tokenizer) for each in articles], chance)
    ]
    learned = [each for each in (*model.parameters(), *heads.parameters()) if each.requires_grad]
    optimiser = torch.optim.AdamW(learned, LEARNING_RATE, weight_decay=0.05, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 20, len(batches))  # type: ignore[no-untyped-call]
    for step, batch in enumerate(batches):
        with torch.autocast(DEVICE, dtype, enabled=dtype != torch.float32):
            states = _states(model, batch)
        loss = torch.stack([_loss(name, head, batch, states) for name, head in heads.items()]).sum()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(learned, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 50 == 0:
            log.info("Step %d of %d, loss %.2f", step, len(batches), loss.item())
    adapter = {
        name.replace("base_model.model.", "base_model.model.deberta."): each
        for name, each in get_peft_model_state_dict(model).items()
    }
    weights = {
        name: each.detach().cpu().half().numpy() for name, each in (adapter | heads.state_dict()).items()
    }
    return with_notes(weights, lora=json.dumps(LORA))


def _varied(article: Labelled, chance: random.Random) -> Labelled:
    """Many real articles come without their title."""
    title, *lines = article.lines
    if title.role or not lines or chance.random() > UNTITLED_SHARE:
        return article
    gone = lines[0].start
    return replace(
        article,
        text=article.text[gone:],
        lines=[replace(line, start=line.start - gone, end=line.end - gone) for line in lines],
        tags=[(start - gone, end - gone, tag) for start, end, tag in article.tags if start >= gone],
        attributions=[at - gone for at in article.attributions],
        cuts=[cut - gone for cut in article.cuts if cut > gone],
    )


def _example(article: Labelled, tokenizer: Tokenizer) -> Example:
    tokens, text = Tokens(article.text, article.language, tokenizer), article.text
    sentences = [line for line in article.lines if line.role]
    tags = [
        next((tag for start, end, tag in reversed(article.tags) if start <= at < end), "")
        for at, _ in tokens.words
    ]
    unquoted = [line for line in sentences if not set(text[line.start : line.end]) & set(QUOTATION_MARKS)]
    stops = {end for _, end in tokens.sentences} | {
        end
        for line in unquoted
        for start, end in tokens.words
        if line.start < end <= line.end and text[start : end + 1] in (". ", "! ", "? ")
    }
    ends = sorted(stop for stop in stops if text[stop : stop + 1] not in ("", "\n"))
    leads = [
        line
        for line in sentences
        if line.role == "news" or any(line.start < cut < line.end for cut in article.cuts)
    ]
    cuts = [end for _, end in tokens.words if any(line.start < end < line.end - 1 for line in leads)]
    commas = [at for line in unquoted for at in range(line.start + 1, line.end) if text[at : at + 2] == ", "]
    # A wrong cut is most tempting before a comma.
    cuts += 3 * [end for end in cuts if text[end] == ","]
    return Example(
        tokens,
        {
            "genre": (tokens.of_article(), [HEADS["genre"].index(article.genre)]),
            "role": (
                tokens.of_sentences([(line.start, line.end) for line in sentences]),
                [HEADS["role"].index(str(line.role)) for line in sentences],
            ),
            "word": (tokens.of_words(tokens.words), list(map(HEADS["word"].index, tags))),
            "end": (
                tokens.of_boundaries(ends),
                [[any(line.end == at for line in article.lines)] for at in ends],
            ),
            "cut": (tokens.of_boundaries(cuts), [[at in article.cuts] for at in cuts]),
            "attribution": (
                tokens.of_boundaries([at + 1 for at in commas]),
                [[at in article.attributions] for at in commas],
            ),
            "flags": (
                tokens.of_sentences([(line.start, line.end) for line in article.lines]),
                [[flag in line.flags for flag in FLAGS] for line in article.lines],
            ),
        },
    )


def _batches(examples: list[Example], chance: random.Random) -> list[list[Example]]:
    """Of like lengths, so that little is padding."""
    batches: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda each: len(each.tokens) * chance.uniform(0.9, 1.1)):
        if sum(len(each.tokens) + 20 for each in batches[-1]) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(example)
    chance.shuffle(batches)
    return batches


def _states(model: torch.nn.Module, batch: Sequence[Example]) -> list[torch.Tensor]:
    windows = [(at, *window) for at, each in enumerate(batch) for window in each.tokens.windows()]
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(each) for _, each, _ in windows], batch_first=True)
    hidden = model(input_ids=ids.to(DEVICE), attention_mask=(ids != 0).to(DEVICE)).last_hidden_state.float()
    parts = [(at, row[: len(each)][new]) for (at, each, new), row in zip(windows, hidden, strict=True)]
    return [torch.cat([part for owner, part in parts if owner == at]) for at in range(len(batch))]


def _loss(
    name: str, head: torch.nn.Module, batch: Sequence[Example], states: Sequence[torch.Tensor]
) -> torch.Tensor:
    labels = torch.tensor(
        np.array([label for each in batch for label in each.targets[name][1]]), device=DEVICE
    )
    if not len(labels):
        return torch.zeros((), device=DEVICE)
    ranges = [torch.tensor(each.targets[name][0], device=DEVICE) for each in batch]
    logits = head(functional.dropout(torch.cat(list(map(pooled, states, ranges))), 0.15))
    if name in EXCLUSIVE:
        return LOSS_WEIGHTS[name] * functional.cross_entropy(logits, labels, label_smoothing=0.02)
    return LOSS_WEIGHTS[name] * functional.binary_cross_entropy_with_logits(logits, labels.float())
