"""What the machine has, found without importing torch, which costs seconds and hundreds of megabytes."""

import ctypes
from contextlib import suppress
from functools import cache
from pathlib import Path

import joblib
import psutil

# It heeds the process's affinity and its container's quota.
CORES: int = joblib.cpu_count()
# Models in the background leave the other half to serving.
HALF_CORES = max(1, CORES // 2)
GPU_DRIVERS = ("libcuda.so.1", "nvcuda.dll", "libamdhip64.so")
CGROUP = Path("/sys/fs/cgroup")
# In versions 2 and 1 of cgroups: the limit's file, and the name of the memory that cannot be reclaimed.
_MEMORY_LIMITS = (("memory.max", "anon"), ("memory/memory.limit_in_bytes", "total_rss"))


def free_memory() -> int:
    """In bytes. It heeds the container's limit."""
    free: int = psutil.virtual_memory().available
    for name, used in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):  # No such file, or no limit.
            limit = CGROUP / name
            usage = dict(line.split() for line in limit.with_name("memory.stat").read_text().splitlines())
            free = min(free, int(limit.read_text()) - int(usage[used]))
    return free


@cache
def has_gpu() -> bool:
    if not any(map(_loads, GPU_DRIVERS)):
        return False
    import torch

    return torch.cuda.is_available()


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
