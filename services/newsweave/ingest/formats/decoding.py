"""A document's bytes as text."""

import gzip
import io
import zlib

import chardet
from chardet import EncodingEra

from newsweave.ingest.formats.outcomes import Unreadable

MAX_UNPACKED_BYTES = 16 * 2**20
IN_USE = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC


def unpacked(data: bytes) -> bytes:
    """Raises `Unreadable`."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("the gzip file is damaged or cut off") from None
    if len(content) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to more than {MAX_UNPACKED_BYTES} bytes: unpack or split it")
    return content


def decode(data: bytes, charset: str | None = None) -> str:
    """`charset` is what an HTTP Content-Type declared. Raises `Unreadable`.

    Invalid bytes survive as surrogates, which fail only the record that holds them.
    """
    encoding = _declared(charset) or (
        "utf-8"
        if _is_mostly_utf8(data)
        else chardet.detect(data, encoding_era=IN_USE, max_bytes=len(data) + 1, prefer_superset=True)[
            "encoding"
        ]
    )
    try:
        return data.decode(encoding or "utf-8", "surrogateescape").lstrip("\ufeff")
    except ValueError:
        raise Unreadable(f"the text is not in {encoding}: save it as UTF-8") from None


def _declared(charset: str | None) -> str | None:
    """Servers claim UTF-8 for anything, and MySQL's utf8mb4 names no encoding."""
    try:
        return None if "é€".encode(charset or "", "ignore") == "é€".encode() else charset
    except (LookupError, ValueError):
        return None


def _is_mostly_utf8(data: bytes) -> bool:
    """Over one stray byte, chardet would choose another encoding and garble every accent in the file."""
    text = data.decode(errors="ignore")
    accents, stray = len(text) - len(text.encode("ascii", "ignore")), len(data) - len(text.encode())
    return accents >= stray and b"\x00" not in data[:4]
