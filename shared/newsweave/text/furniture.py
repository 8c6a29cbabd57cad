"""What a scraped page holds besides its report: datelines, captions, credits and notices."""

import re

from newsweave.text.sentences import without_addresses
from newsweave.text.words import length_in_words

MIN_WORDS = 3
MAX_WORDS = 75

_DATELINE = re.compile(
    r"^(?:[\w.,' -]{0,40}\((?:AP|AFP|CNN\w*|Reuters|UPI|[A-Z]{2,5}[\w.]*)\) ?[—–:-]* ?(?=[A-Z\d“\"])"
    r"|[A-Z][A-Z. ]{3,30}(?:, [\w. ]{2,20})? ?(?:—|–|--?| _|:|>>) ?(?=[A-Z“\"])|CLOSE )"
)
# The pattern is tried only where one of these stands, which is far quicker.
_CREDIT_CUES = ("photo", "getty", "image", "associated press", "credit", "pictured", "left)", "right)", "©")
_CREDIT = re.compile(
    r"\([^()]*\b(?:photo\w*|getty|associated press|image|credit|pictured|left|right)\b[^()]*\)|©|"
    r"\b(?:getty images|(?:ap|file) photo\b|photo(?:graph)?:|image (?:caption|copyright))"
)
_NOTICES = (
    "click here", "read more", "sign up for", "subscribe to", "our newsletter", "all rights reserved",
    "javascript", "uses cookies", "use cookies", "your browser", "last updated", "follow us", "enlarge this",
    "this story", "this article", "this post", "this video", "this photo", "this image", "twitter.com",
    "contributed to this", "feature is not available",
    "rating is available", "video is not available", "video is available", "shown in this", "seen in this",
    "shown here", "seen here", "pictured here", "s depiction", "artist's impression", "artist’s impression",
    "the author is", "opinions expressed", "views expressed",
    "not immediately respond", "not immediately return", "reports during", "a look at what", "|",
    "could not be loaded", "try again later", "page you requested", "page not found", "page cannot be found",
    "crawl data",
)  # fmt: skip
_LABEL = re.compile(
    r"(?:file|updated?|posted|published|related|watch|photos?|video|image|editor's note)\b ?[:\d-]|"
    r"(?:caption|view images|advertisement|enlarge)\b"
)
_TICKER = re.compile(r", [+-]\d+\.\d+%")
_POSE = re.compile(
    r" (?:(?:sits|stands) (?:(?:in|on|for) a|in front|next to|beside)|poses (?:for|with)|(?:gestures|smiles|"
    r"speaks) during|waves to) "
)
_CAPTION_DATE = re.compile(r"day,? [A-Z][a-z]+[.,]? \d{1,2},? \d{4}(?:,? in [^.]+)?\.$")
_ENDS = re.compile(r"[.!?。！？؟।][\"”’')]*$")
_CREDIT_CHARACTERS = 90


def is_caption(paragraph: str) -> bool:
    """Whether a paragraph, one among others, ends in a picture's credit or tells how someone poses."""
    ending = paragraph[-_CREDIT_CHARACTERS:].lower()
    is_credited = not ending.rstrip('"”').endswith(".") and _has_credit(ending)
    return is_credited or (len(paragraph) < 2 * _CREDIT_CHARACTERS and bool(_POSE.search(paragraph)))


def without_place_line(sentence: str) -> str:
    return _DATELINE.sub("", (without_addresses(sentence) if "http" in sentence else sentence).strip(" /"))


def is_prose(text: str) -> bool:
    """Whether it is a whole sentence of the report itself."""
    length = length_in_words(text)
    return (
        MIN_WORDS <= length <= MAX_WORDS
        and bool(_ENDS.search(text[-8:]))
        and not text.endswith("...")
        and not text[0].islower()
        and text[0] not in "([,"
        and (not text.isascii() or 4 * sum(map(str.islower, text.split())) > length)
        and text.count("(") == text.count(")")
        and not is_furniture(text)
    )


def is_furniture(text: str) -> bool:
    lower = text.lower()
    return any(notice in lower for notice in _NOTICES) or bool(
        _LABEL.match(lower) or _has_credit(lower) or _TICKER.search(text) or _CAPTION_DATE.search(text)
    )


def _has_credit(lower: str) -> bool:
    return any(cue in lower for cue in _CREDIT_CUES) and bool(_CREDIT.search(lower))
