"""The few words that introduce a source's sentence, in the narrative's language."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Phrases:
    """Templates for `str.format`."""

    quoted: str
    claim: str
    earlier: str
    disputed: str
    unnamed: list[str]
    pointer: str
    unsigned_pointer: str
    checked_claim: str
    labelled: str
    attributed: str
    labels: dict[str, str]


_PHRASES = {
    language: Phrases(**table)
    for language, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}


def phrases_in(language: str) -> Phrases:
    return _PHRASES.get(language, _PHRASES["en"])
