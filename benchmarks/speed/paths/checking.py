"""The whole checker, from source and claim to verdict, beside its model alone on the same evidence."""

import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from sentence_transformers import CrossEncoder

from benchmarks.speed.comparison import Comparison
from newsweave.cli.stories import Claim, Models
from newsweave.config.settings import Settings
from newsweave.evaluation.stories.datasets import records
from newsweave.evaluation.stories.verifier import load_claims
from newsweave.models.download import model_folder

TARGET = 2.5
CLAIMS = 8


def measure(news: Path) -> Iterator[Comparison]:
    models = Models(Settings())
    folder = model_folder(models.settings.checker_model, "checker_model")
    baselines = {
        "defaults": CrossEncoder(folder),
        # The default is the file's float16, which few CPUs compute quickly.
        "float32": CrossEncoder(folder, model_kwargs={"dtype": torch.float32}),
    }
    Claim(source="It rained.", claim="It rained.").checked(models.checker)
    for given, claims in _inputs(news).items():
        started = time.perf_counter()
        verdicts = [each.checked(models.checker) for each in claims]
        ours = len(claims) / (time.perf_counter() - started)
        pairs = [(verdict.evidence, each.claim) for verdict, each in zip(verdicts, claims, strict=True)]
        for name, model in baselines.items():
            yield Comparison(
                "Claim checking", f"{given}; {name}", ours, _rate(model, pairs), "claims/s", TARGET
            )


def _inputs(news: Path) -> dict[str, list[Claim]]:
    sample = random.Random(0).sample
    items = [row["text"] for row in sample(records(news / "stories/current-events.jsonl"), 3)]
    labelled = sample([each for each in load_claims(news) if each.group.startswith("qags")], CLAIMS)
    return {
        "3 sentences, as in a narrative": [Claim(source=each, claim=each) for each in items],
        f"{CLAIMS} claims on whole articles": [
            Claim(source=each.source, claim=each.text) for each in labelled
        ],
    }


def _rate(model: CrossEncoder, pairs: Sequence[tuple[str, str]]) -> float:
    model.predict([("It rained.", "It rained.")])
    started = time.perf_counter()
    model.predict(list(pairs))
    return len(pairs) / (time.perf_counter() - started)
