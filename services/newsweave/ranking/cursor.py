"""A cursor lists the stories already shown, so pages neither repeat nor skip while scores move."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable
from hashlib import blake2b

MARK_BYTES = 6
MAX_STORIES = 500
MAX_CHARACTERS = MAX_STORIES * MARK_BYTES * 4 // 3
PATTERN = r"^([A-Za-z0-9_-]{8})*$"


def mark(story_id: str) -> bytes:
    return blake2b(story_id.encode(), digest_size=MARK_BYTES).digest()


def encode(marks: Iterable[bytes]) -> str:
    return urlsafe_b64encode(b"".join(sorted(marks))).decode()


def decode(cursor: str) -> frozenset[bytes]:
    """Takes text that matches `PATTERN`."""
    packed = urlsafe_b64decode(cursor)
    return frozenset(packed[start : start + MARK_BYTES] for start in range(0, len(packed), MARK_BYTES))
