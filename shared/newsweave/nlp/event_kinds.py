"""What kind of event a sentence tells of, by a linear probe on its multilingual vector.

The probe is fitted with the directions of nationalities, groups and places projected out.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

WEIGHTS = Path(__file__).with_suffix(".safetensors")


def event_kinds(vector: NDArray[np.float32]) -> dict[str, float]:
    """The probability of each."""
    kinds, rows = probe()
    odds = np.exp(rows[:, :-1] @ vector + rows[:, -1])
    return dict(zip(kinds, (odds / odds.sum()).tolist(), strict=True))


@cache
def probe() -> tuple[list[str], NDArray[np.float32]]:
    """The kinds, and the weights of each, followed by its bias."""
    rows = load_file(WEIGHTS)
    return list(rows), np.array(list(rows.values()), np.float32)
