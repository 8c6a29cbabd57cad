"""Where models run, and on how many threads."""

import os

import torch
from transformers.utils import logging as transformers_logging

transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
ALL_THREADS = min(torch.get_num_threads(), os.cpu_count() or 1)
# Torch's threads wait for each other at every step, so one that loses its core stalls them all.
# Background models therefore keep to half of the cores, and short urgent work to the other half.
HALF_THREADS = max(1, ALL_THREADS // 2)


def use_threads(count: int) -> None:
    """Applies to the calling thread."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)
