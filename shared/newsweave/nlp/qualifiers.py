"""Finds hedges, attributions and the other words of `qualifiers.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

Kind = Literal["doubt", "saying", "reporting", "tenure", "tenure_after", "cause", "negation"]
_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def qualifiers(text: str, language: str, *kinds: Kind) -> list[re.Match[str]]:
    """There are none in a language without lists."""
    return [each for each in _pattern(language, kinds).finditer(text) if each[0] != "May"]


@cache
def _pattern(language: str, kinds: tuple[Kind, ...]) -> re.Pattern[str]:
    listed = ",".join(_LISTS.get(language, {}).get(kind, "") for kind in kinds)
    entries = (re.escape(each) for each in map(str.strip, listed.split(",")) if each)
    forms = "|".join(each.replace(r"\*", r"\w*").replace("'", "['’]") for each in entries)
    return re.compile(rf"\b(?:{forms or '(?!)'})\b", re.IGNORECASE)
