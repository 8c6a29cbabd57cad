"""Tokens in any script: words where there are spaces, and characters where there are none."""

import re
from collections.abc import Sequence

# Thai to Burmese, Khmer, kana and Han.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WIDE = f"{_UNSPACED}\u3000-\u303f\uff00-\uffef"
# `\w` leaves out combining marks, such as the vowels of Indic scripts.
_LETTER = rf"(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"(?:[A-Za-z]\.){{2,}}|\$?\d+(?:[.,:]\d+)+|\$?{_LETTER}+(?:['’&-]{_LETTER}+)*|\S")
_CHARACTER = re.compile(f"[{_UNSPACED}]")
_LOOSE_SPACE = re.compile(rf" (?=[{_WIDE},.;:!?%)”])|(?<=[{_WIDE}(“]) ")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def joined(parts: Sequence[str]) -> str:
    return _LOOSE_SPACE.sub("", " ".join(parts))


def is_unspaced(text: str) -> bool:
    return bool(_CHARACTER.search(text))


def plain_tokens(text: str) -> list[str]:
    """In lower case, without punctuation."""
    return [token for token in tokens(text.lower()) if any(map(str.isalnum, token))]
