import re

import sentencex

_ADDRESS = re.compile(r"https?: / / \w++(?:(?:[.?] | ?[/=&#_%~-] ?|\.)++\w++)*+|https?://\S+")
# Either side of a full stop that the splitter wrongly takes for a sentence's end.
_FALSE_END = re.compile(
    r".*\b[ap]\.m\.\n\s*(?:[A-Z][a-z]+day|[A-Z]{2,3}T?\b|Eastern|Pacific|Central).*"
    r"|.*\b(?:Mrs?|Ms|Dr|Sens?|Reps?|Gov|Gen|Lt|Sgt|Col|Capt|Rev|Const|Supt|Det|St|Mt|vs?)\.\n.*"
)
_LOOSE_SPACING = [
    (re.compile(r"`` ?| ?''"), '"'),
    (re.compile(r"(?<=\w) - (?=\w)"), "-"),
    (re.compile(r"(?<=[$£€(]) | (?=[,;%)]|['’]s\b|n['’]t\b)"), ""),
    (re.compile(r"(?<=\d,) (?=\d{3}\b)"), ""),
    (re.compile(r"(?<![\d,])(\d{1,2}\.) (?=\d{1,2}(?!\d))"), r"\1"),
]


def split_sentences(text: str) -> list[str]:
    """No sentence runs across a line break."""
    sentences: list[str] = []
    for line in text.splitlines():
        parts: list[str] = []
        for part in sentencex.segment("en", line):
            if parts and _FALSE_END.fullmatch(f"{parts[-1].rstrip()[-12:]}\n{part[:12]}"):
                parts[-1] += part
            else:
                parts.append(part)
        sentences += filter(None, map(str.strip, parts))
    return sentences


def whole_sentences(text: str, characters: int) -> list[str]:
    """The sentences that end within the first `characters`."""
    sentences = split_sentences(text[:characters])
    return sentences[:-1] if len(text) > characters else sentences


def shorten(text: str, characters: int) -> str:
    """Cuts between words, and marks the cut."""
    if len(text) <= characters:
        return text
    return text[:characters].rsplit(" ", 1)[0].rstrip(",;:") + "…"


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("", text)


def closed_up(text: str) -> str:
    """Undoes the spaces that tokenisers leave, as in "36 - year - old" and "£ 100"."""
    for pattern, replacement in _LOOSE_SPACING:
        text = pattern.sub(replacement, text)
    return text
