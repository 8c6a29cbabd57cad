"""What the machine has, found without importing torch, which costs seconds and hundreds of megabytes."""

import ctypes
from functools import cache

import joblib

# It heeds the process's affinity and its container's quota.
CORES: int = joblib.cpu_count()
# Models in the background leave the other half to serving.
HALF_CORES = max(1, CORES // 2)
GPU_DRIVERS = ("libcuda.so.1", "nvcuda.dll", "libamdhip64.so")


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
