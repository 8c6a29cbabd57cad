"""How long the command takes to start."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.comparison import Comparison
from scripts.stack import COMMAND

ROUNDS = 21


def measure(_news: Path) -> Iterator[Comparison]:
    for arguments in (["--help"], ["eval", "narratives", "--help"]):
        commands = [COMMAND, *arguments], [sys.executable, "-c", "import pydantic, typer"]
        rounds = [list(map(_milliseconds, commands)) for _ in range(ROUNDS)]
        ours, baseline = map(median, zip(*rounds, strict=True))
        yield Comparison("Start of the command", f"`{' '.join(arguments)}`", ours, baseline, "ms", at_most=2)


def _milliseconds(command: list[str]) -> float:
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=cached)
    return 1000 * (time.perf_counter() - start)
