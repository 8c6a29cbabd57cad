"""The taxonomy of topics in `topics.toml`. A topic is known by its path, such as `sport/football`."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from newsweave.nlp.words import content_stems


class Topic(NamedTuple):
    """Both are by language. The first name in each is the one shown."""

    names: dict[str, list[str]]
    examples: dict[str, list[str]]


@cache
def taxonomy() -> dict[str, Topic]:
    stored = tomllib.loads(files("newsweave.nlp").joinpath("topics.toml").read_text("utf-8"))
    return {path: Topic(**fields) for path, fields in stored.items()}


def is_within(path: str, broader: str) -> bool:
    return f"{path}/".startswith(f"{broader}/")


def label(path: str, language: str) -> str:
    names = taxonomy()[path].names
    return names.get(language, names["en"])[0]


@lru_cache(maxsize=10_000)
def topics_named(phrase: str) -> frozenset[str]:
    """Only English names match by their stems: across five languages, stems would take names for topics."""
    by_name = _by_name()
    keys = " ".join(phrase.casefold().split()), content_stems(phrase)
    return frozenset(path for key in keys for path in by_name.get(key, ()))


@cache
def _by_name() -> dict[str | frozenset[str], list[str]]:
    found: dict[str | frozenset[str], list[str]] = {}
    for path, topic in taxonomy().items():
        spellings = [name.casefold() for names in topic.names.values() for name in names]
        keys: list[str | frozenset[str]] = [*spellings, *map(content_stems, topic.names["en"])]
        for key in keys:
            found.setdefault(key, []).append(path)
    return found
