"""Mend a feed's bytes where feedparser would lose or garble its text."""

import re
from itertools import pairwise

import charset_normalizer
from feedparser.encodings import convert_to_utf8

from newsweave.ingest.formats.outcomes import Unreadable

FALLBACK_ENCODINGS = ("windows-1252", "iso-8859-2")  # What feedparser tries last, whatever the script.
# On charset-normalizer's scale, a short Western title can reach 0.7, and other scripts start near 1.
MAX_MESS = 0.8

CDATA = rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))"
OPEN_CDATA = b"<![CDATA["
START_TAG = re.compile(rb"<([\w:]++)[^<>]*+>[^<]*+\Z")
# Outside CDATA, an & that starts no reference, or one whose number may be no character.
BARE_AMPERSAND = re.compile(rb"(?s)" + CDATA + rb"|&(?!\w+;|#\d{1,4};|#x[0-9a-fA-F]{1,3};)")
MEDIA_PREFIX = re.compile(rb"""xmlns:(\w+)\s*=\s*["']https?://search\.yahoo\.com/mrss""")


def mend(data: bytes, charset: str | None) -> bytes:
    """The feed in UTF-8, with each `media:description` renamed `mediacaption`. Raises `Unreadable`."""
    data = _with_cdata_closed(_in_utf8(data.lstrip(), charset))
    # feedparser would mend "R&D" to "R&D;", and give up the whole feed over half an emoji.
    data = BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
    # It would also take a picture's caption for the item's own description.
    prefix = declared[1] if (declared := MEDIA_PREFIX.search(data)) else b"media"
    caption = rb"(?s)%s|<(/?)%s:description\b[^<>]*?(/?)>" % (CDATA, prefix)
    return re.sub(caption, lambda found: found[1] or b"<%smediacaption%s>" % found.group(2, 3), data)


def _in_utf8(data: bytes, charset: str | None) -> bytes:
    headers = {"content-type": f"application/xml; charset={charset}"} if charset else {}
    result: dict[str, str] = {}
    converted: bytes = convert_to_utf8(headers, data, result)
    used = result["encoding"]
    guessed = used in FALLBACK_ENCODINGS and used != charset and used.encode() not in data[:200].lower()
    if not guessed:
        return converted
    as_utf8 = data.decode(errors="replace")
    if 2 * as_utf8.count("\ufffd") <= sum(not each.isascii() for each in as_utf8):
        # A stray byte in UTF-8 should spoil one word, not every accent in the feed.
        return _in_utf8(as_utf8.encode(), "utf-8")
    if not _reads_as_western(data):
        raise Unreadable(
            "the feed is not in UTF-8 and does not name its encoding: "
            'save it as UTF-8, or begin it with a line such as <?xml version="1.0" encoding="windows-1251"?>'
        )
    return converted


def _reads_as_western(data: bytes) -> bool:
    """The library is only asked to doubt: on a few headlines, its own best guess is often wrong."""
    text = b" ".join(run for run in re.split(rb'[<>&;"]', data) if not run.isascii())
    return bool(charset_normalizer.from_bytes(text, cp_isolation=["cp1252"], threshold=MAX_MESS))


def _with_cdata_closed(data: bytes) -> bytes:
    """End an open CDATA section with its element, so that it does not swallow the items after it."""
    parts = data.split(OPEN_CDATA)
    for index, (before, part) in enumerate(pairwise(parts), 1):
        if b"]]>" in part or not (tag := START_TAG.search(before)):
            continue
        if end := re.search(rb"(</%s\s*>)|</(?:item|entry)\s*>" % tag[1], part):
            closing = b"]]>" if end[1] else b"]]></%s>" % tag[1]
            parts[index] = part[: end.start()] + closing + part[end.start() :]
    return OPEN_CDATA.join(parts)
