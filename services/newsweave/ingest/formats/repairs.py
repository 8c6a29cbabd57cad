"""Repair a feed where feedparser would lose its text, or take a picture's for it."""

import re
from itertools import pairwise

from newsweave.ingest.formats.outcomes import UNDECODED

CDATA = rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))"
OPEN_CDATA = b"<![CDATA["
START_TAG = re.compile(rb"<([\w:]++)[^<>]*+>[^<]*+\Z")
# Outside CDATA, an & that starts no reference, or one whose number may be no character.
BARE_AMPERSAND = re.compile(rb"(?s)" + CDATA + rb"|&(?!\w+;|#\d{1,4};|#x[0-9a-fA-F]{1,3};)")
# Outside CDATA, a < that no > closes. feedparser would search the rest of the feed from each.
BARE_BRACKET = re.compile(rb"(?s)" + CDATA + rb"""|<(?!!--|[^<>]*+>)""")
MEDIA_PREFIX = re.compile(rb"""xmlns:(\w{1,40}+)\s*+=\s*+["']https?://search\.yahoo\.com/mrss""")
PICTURES = rb"image|photo|picture|thumbnail|enclosure|video|(?:%s|itunes):(?:content|thumbnail|image)"


def repaired(text: str) -> bytes:
    """The feed in UTF-8, with each `media:description` renamed `mediacaption`."""
    data = _with_cdata_closed(UNDECODED.sub("\ufffd", text).encode())
    # feedparser would mend "R&D" to "R&D;", and give up the whole feed over half an emoji.
    data = BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", data)
    return _with_captions_renamed(BARE_BRACKET.sub(lambda found: found[1] or b"&lt;", data))


def _with_captions_renamed(data: bytes) -> bytes:
    """feedparser takes a picture's title, description and link for those of the item around it."""
    prefix = declared[1] if (declared := MEDIA_PREFIX.search(data)) else b"media"
    pictures = PICTURES % prefix
    names = rb"(%s)|item|entry|title|link|(?:%s:)?description" % (pictures, prefix)
    inside: bytes | None = None

    def renamed(found: re.Match[bytes]) -> bytes:
        nonlocal inside
        cdata, closes, name, picture, rest = found.groups()
        if cdata:
            return cdata
        empty = b"/" if rest.endswith(b"/") else b""
        if name in (b"item", b"entry") or (closes and name == inside):
            inside = None
        elif picture:
            # One that is never closed must not take the rest of its item with it.
            inside = inside or (name if not (closes or empty) and name in closed else None)
        elif b":" in name or inside:
            return b"<%s%s%s>" % (closes, b"mediacaption" if b":" in name else b"picturefield", empty)
        return found[0]

    closed = set(re.findall(rb"</(%s)\s*+>" % pictures, data))
    return re.sub(rb"(?s)%s|<(/?)(%s)(?=[\s/>])([^<>]*+)>" % (CDATA, names), renamed, data)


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
