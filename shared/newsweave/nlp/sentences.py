"""Sentences by rule. The tagger then joins those that were cut after an abbreviation or an ordinal."""

import re

import sentencex

QUOTATION_MARKS = '"“”„«»'
_LOOSE_SPACING = [
    (re.compile(r"`` ?| ?''"), '"'),
    (re.compile(r"(?<=\w) - (?=\w)"), "-"),
    (re.compile(r"(?<=[$£€(]) | (?=[,;%)]|['’]s\b|n['’]t\b)"), ""),
    (re.compile(r"(?<=\d,) (?=\d{3}\b)"), ""),
    (re.compile(r"(?<![\d,])(\d{1,2}\.) (?=\d{1,2}(?!\d))"), r"\1"),
]


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Where each starts and ends, without the space around it. None runs across a line break."""
    spans, start = [], 0
    for line in text.splitlines(keepends=True):
        at = 0
        for part in filter(None, map(str.strip, sentencex.segment(language, line))):
            at = line.index(part, at) + len(part)
            spans.append((start + at - len(part), start + at))
        start += len(line)
    return spans


def split_sentences(text: str, language: str = "en") -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]


def is_torn(text: str) -> bool:
    """Whether it opens a quotation that it does not close, or the reverse."""
    return sum(map(text.count, QUOTATION_MARKS)) % 2 == 1


def shorten(text: str, characters: int) -> str:
    """Cuts between words, and marks the cut."""
    if len(text) <= characters:
        return text
    return text[:characters].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def whole_sentences(text: str, characters: int, language: str = "en") -> list[str]:
    """The sentences that end within the first `characters`."""
    sentences = split_sentences(text[:characters], language)
    return sentences[:-1] if len(text) > characters else sentences


def closed_up(text: str) -> str:
    """Undoes the spaces that tokenisers leave, as in "36 - year - old" and "£ 100"."""
    for pattern, replacement in _LOOSE_SPACING:
        text = pattern.sub(replacement, text)
    return text
