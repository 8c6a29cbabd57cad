"""Files, folders and feed URLs."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from newsweave.config.errors import SetupError
from newsweave.ingest.formats import Reading, Unreadable, read_articles
from newsweave.ingest.store import scoped
from newsweave.schemas.fields import digest

SAMPLE = Path(__file__).with_name("sample.jsonl")
MAX_FILE_BYTES = 2**30
MAX_FEED_BYTES = 16 * 2**20
FETCH_SECONDS = 30


@dataclass(frozen=True)
class File:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def read(self) -> Reading:
        """Raises `Unreadable`."""
        try:
            if self.path.stat().st_size > MAX_FILE_BYTES:
                raise Unreadable(f"larger than {MAX_FILE_BYTES} bytes; split it")
            return read_articles(self.path.read_bytes())
        except OSError as error:
            raise Unreadable(error.strerror) from None


@dataclass(frozen=True)
class Feed:
    url: str

    def __str__(self) -> str:
        """Without the password and the query, which may hold a secret."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def read(self) -> Reading:
        """Blocks for up to a minute. Raises `Unreadable`."""
        try:
            body, charset = self._fetch()
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unreadable(f"cannot be fetched: {error or type(error).__name__}") from None
        reading = read_articles(body, charset=charset)
        publisher = f"feed.{digest(self.url, size=5)}"
        return replace(reading, articles=[scoped(article, publisher) for article in reading.articles])

    def _fetch(self) -> tuple[bytes, str | None]:
        deadline = time.monotonic() + FETCH_SECONDS
        headers = {"User-Agent": "Newsweave"}
        with httpx2.stream(
            "GET", self.url, headers=headers, follow_redirects=True, timeout=FETCH_SECONDS
        ) as reply:
            if not reply.is_success:
                raise Unreadable(f"the server answered {reply.status_code} {reply.reason_phrase}")
            body = bytearray()
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > MAX_FEED_BYTES or time.monotonic() > deadline:
                    raise Unreadable(f"larger than {MAX_FEED_BYTES} bytes or slower than {FETCH_SECONDS} s")
            return bytes(body), reply.charset_encoding


def find_sources(names: Iterable[str]) -> list[File | Feed]:
    """A folder stands for all of its files that are not hidden. Raises `SetupError`."""
    sources: list[File | Feed] = []
    for name in names:
        path = Path(name).expanduser()
        if name.lower().startswith(("http://", "https://")):
            sources.append(Feed(name))
        elif path.is_dir():
            visible = (each for each in path.rglob("*") if not _is_hidden(each.relative_to(path)))
            sources += [File(each) for each in sorted(visible) if each.is_file()]
        elif path.exists():
            sources.append(File(path))
        else:
            raise SetupError(f"{name}: no such file or folder. A feed's URL begins with http:// or https://.")
    return sources


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
