import torch

from newsweave.models.device import DEVICE


def fastest_dtype() -> torch.dtype:
    """bfloat16 is about four times as fast where the hardware has it, and far slower where not."""
    if DEVICE == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
