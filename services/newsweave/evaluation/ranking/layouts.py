"""Tells which kind of data a folder holds, and reads it."""

from pathlib import Path

from newsweave.config.errors import SetupError
from newsweave.evaluation.ranking.dataset import Dataset
from newsweave.evaluation.ranking.ebnerd import read_ebnerd
from newsweave.evaluation.ranking.mind import read_mind
from newsweave.evaluation.ranking.own_log import read_own_log

TEST_PARTS = ("validation", "dev", "valid", "test")


def read_dataset(folder: Path) -> Dataset:
    """Raises `SetupError`."""
    try:
        # MIND's archives unpack to names such as MINDsmall_train.
        train, test = _first(folder, "*train"), _first(folder, *(f"*{name}" for name in TEST_PARTS))
        if test and (test / "behaviors.tsv").exists():
            dataset = read_mind(train, test)
        elif test and (test / "behaviors.parquet").exists():
            dataset = read_ebnerd(folder / "articles.parquet", train, test)
        elif events := sorted([*folder.glob("events*"), *folder.glob("interactions*")]):
            dataset = read_own_log(sorted(folder.glob("articles*")), events)
        else:
            raise SetupError(
                f"{folder} holds neither MIND (train/ and dev/), EB-NeRD (articles.parquet, train/ and "
                "validation/) nor your own log (articles.* and events.*)."
            )
    except OSError as error:
        raise SetupError(f"Cannot read {error.filename or folder}: {error.strerror or error}") from None
    if not dataset.test:
        raise SetupError(
            f"{folder} has no lists to score. A log needs impressions, and clicks that answer them."
        )
    if not dataset.articles:
        raise SetupError(f"{folder} describes none of the articles that its lists show. Do the ids match?")
    return dataset


def _first(folder: Path, *patterns: str) -> Path | None:
    return next(
        (each for pattern in patterns for each in sorted(folder.glob(pattern)) if each.is_dir()), None
    )
