"""The writers' training loop: on a CPU or on the GPUs of `accelerate launch`, resumable."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from transformers import get_linear_schedule_with_warmup

from newsweave.models.precision import fastest_dtype
from newsweave.schemas.fields import digest

log = logging.getLogger(__name__)
T = TypeVar("T")
CHECKPOINT_SECONDS = 30
WARMUP_SHARE = 0.06
SORTED_BATCHES = 30


@dataclass(frozen=True)
class Stage:
    """`identity` names what else decides the result, so that another run's checkpoint is not resumed."""

    name: str
    learning_rate: float
    folder: Path
    identity: object = None


def in_batches(examples: Sequence[T], size: int, epochs: int, length: Callable[[T], int]) -> list[list[T]]:
    """Shuffled alike every time. A batch's examples are of like length, so little is padding."""
    chance = random.Random(0)
    batches: list[list[T]] = []
    for _ in range(epochs):
        order = chance.sample(examples, len(examples))
        pools = (order[at : at + size * SORTED_BATCHES] for at in range(0, len(order), size * SORTED_BATCHES))
        order = [example for pool in pools for example in sorted(pool, key=length)]
        epoch = [order[at : at + size] for at in range(0, len(order), size)]
        batches += chance.sample(epoch, len(epoch))
    return batches


def fit(model: Any, batches: Sequence[T], loss: Callable[[Any, T], torch.Tensor], stage: Stage) -> None:
    """Trains `model` in place, going on from this stage's checkpoint if there is one."""
    accelerator = Accelerator(mixed_precision="bf16" if fastest_dtype() == torch.bfloat16 else "no")
    workers = accelerator.num_processes
    steps = ceil(len(batches) / workers)
    trained = {name: each for name, each in model.named_parameters() if each.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), stage.learning_rate, fused=True)
    schedule: Any = get_linear_schedule_with_warmup(optimizer, int(WARMUP_SHARE * steps), steps)  # type: ignore[no-untyped-call]
    run = digest(repr((stage.identity, stage.learning_rate, workers, list(trained), batches)))
    file = stage.folder / f"{stage.name}-{run}.checkpoint"
    wrapped, optimizer = accelerator.prepare(model, optimizer)
    done = 0
    if file.exists():
        saved = torch.load(file, accelerator.device, weights_only=True)
        model.load_state_dict(saved["weights"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        done = saved["step"]
        log.info("%s: resuming after step %d of %d", stage.name, done, steps)
    wrapped.train()
    losses: list[float] = []
    saved_at = time.monotonic()
    for step in range(done + 1, steps + 1):
        torch.manual_seed(place := (step - 1) * workers + accelerator.process_index)
        value = loss(wrapped, batches[place % len(batches)])
        accelerator.backward(value)
        accelerator.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(value.item())
        elapsed = time.monotonic() - saved_at
        if accelerator.is_main_process and (step == steps or elapsed >= CHECKPOINT_SECONDS):
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            _save(file, state | {"weights": trained, "step": step})
            mean, left = sum(losses) / len(losses), (steps - step) * elapsed / len(losses) / 60
            log.info("%s: step %d of %d, loss %.3f, %.0f min left", stage.name, step, steps, mean, left)
            losses, saved_at = [], time.monotonic()
    accelerator.unwrap_model(wrapped, keep_fp32_wrapper=False).eval()


def _save(file: Path, state: dict[str, Any]) -> None:
    """An interruption leaves the checkpoint before."""
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state, partial := file.with_suffix(".partial"))
    partial.replace(file)
