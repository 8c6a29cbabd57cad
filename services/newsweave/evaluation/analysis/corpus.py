"""Reads labelled articles, in the format that `articles/README.md` describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from newsweave.nlp.analysis import Role

ARTICLES = Path(__file__).with_name("articles")
ROLES: dict[str, Role] = {
    "N": "news",
    "D": "detail",
    "B": "background",
    "S": "scene",
    "R": "response",
    "C": "claim",
    "V": "verdict",
    "O": "opinion",
    "L": "disclosure",
    "X": "boilerplate",
}
FLAGS = {"^": "leans", "!": "bare_claim", "~": "provisional", "<": "looks_back", "?": "teaser"}
TAGS = {"P": "person", "L": "place", "O": "organisation", "M": "other", "X": "dateline"}
_LINE = re.compile(r"([A-Z])([\^!~<?]*): (.+)")
_MARK = re.compile(r"(\{[PLOMX] |\}|¦|‖)")


@dataclass
class Line:
    """A title has no role. All offsets are into the article's `text`."""

    start: int
    end: int
    role: Role | None
    flags: set[str]


@dataclass
class Labelled:
    """`text` is the title, if there is one, and then the body."""

    language: str
    genre: str
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    tags: list[tuple[int, int, str]] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)
    attributions: list[int] = field(default_factory=list)


def read_labelled(folder: Path = ARTICLES) -> list[Labelled]:
    return [article for path in sorted(folder.glob("*.txt")) for article in _articles(path)]


def _articles(path: Path) -> Iterator[Labelled]:
    for block in re.split(r"(?m)^=== ", path.read_text("utf-8"))[1:]:
        head, *lines = block.strip().splitlines()
        article, gap = Labelled(*head.split()), ""
        for line in map(str.strip, lines):
            if not line:
                gap = gap and "\n"
                continue
            if not (match := _LINE.fullmatch(line)):
                raise ValueError(f"{path.name}: cannot read {line!r}")
            letter, flags, marked = match.groups()
            role = None if letter == "T" else ROLES[letter]
            # A byline or a subheading has no full stop, so only a line break can end it.
            article.text += gap if marked[-1] in '.!?"”»' or not gap else "\n"
            start = len(article.text)
            _append(article, marked)
            article.lines.append(Line(start, len(article.text), role, {FLAGS[flag] for flag in flags}))
            gap = " " if role and article.text[-1] in '.!?"”“»' else "\n"
        yield article


def _append(article: Labelled, marked: str) -> None:
    opened: list[tuple[int, str]] = []
    for part in _MARK.split(marked):
        if part == "¦":
            article.cuts.append(len(article.text.rstrip()))
        elif part == "‖":
            article.attributions.append(len(article.text))
        elif part == "}":
            article.tags += [(start, len(article.text), tag) for start, tag in opened[-1:]]
            del opened[-1:]
        elif _MARK.fullmatch(part):
            opened.append((len(article.text), TAGS[part[1]]))
        else:
            article.text += part
