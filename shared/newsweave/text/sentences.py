import re

import sentencex

_LOOSE_SPACING = [
    (re.compile(r"`` ?| ?''"), '"'),
    (re.compile(r"(?<=\w) - (?=\w)"), "-"),
    (re.compile(r"(?<=[$£€(]) | (?=[,;%)]|['’]s\b|n['’]t\b)"), ""),
    (re.compile(r"(?<=\d,) (?=\d{3}\b)"), ""),
]


def split_sentences(text: str) -> list[str]:
    """No sentence runs across a line break."""
    return [
        sentence
        for line in text.splitlines()
        for part in sentencex.segment("en", line)
        if (sentence := part.strip())
    ]


def whole_sentences(text: str, characters: int) -> list[str]:
    """The sentences that end within the first `characters`."""
    sentences = split_sentences(text[:characters])
    return sentences[:-1] if len(text) > characters else sentences


def shorten(text: str, characters: int) -> str:
    """Cuts between words, and marks the cut."""
    if len(text) <= characters:
        return text
    return text[:characters].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def closed_up(text: str) -> str:
    """Undoes the spaces that tokenisers leave, as in "36 - year - old" and "£ 100"."""
    for pattern, replacement in _LOOSE_SPACING:
        text = pattern.sub(replacement, text)
    return text
