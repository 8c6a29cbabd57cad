"""Files, folders and URLs named on the command line."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from newsweave.api.outbound import FetchFailed, without_secrets
from newsweave.config.errors import SetupError
from newsweave.config.settings import Settings
from newsweave.ingest.formats import Reading, Unreadable, read_articles, read_opml
from newsweave.ingest.identity import feed_publisher, scoped
from newsweave.ingest.polling import feed_origin, fetch_feed, read_feed
from newsweave.ingest.replays import Origin
from newsweave.schemas.fields import digest

SAMPLE = Path(__file__).with_name("sample.jsonl")
MAX_FILE_BYTES = 2**30


@dataclass(frozen=True)
class File:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def origin(self) -> Origin:
        return Origin(digest(ascii(str(self.path.resolve())), size=8))

    def content(self) -> bytes:
        """Raises `Unreadable`."""
        try:
            with self.path.open("rb") as file:
                content = b"" if self.path.stat().st_size > MAX_FILE_BYTES else file.read(MAX_FILE_BYTES + 1)
            if max(len(content), self.path.stat().st_size) > MAX_FILE_BYTES:
                raise Unreadable(f"larger than {MAX_FILE_BYTES} bytes: split it")
            return content
        except OSError as error:
            raise Unreadable(error.strerror) from None

    def read(self, _settings: Settings) -> Reading:
        return read_articles(self.content())


@dataclass(frozen=True)
class Feed:
    url: str

    def __str__(self) -> str:
        return without_secrets(self.url)

    @property
    def origin(self) -> Origin:
        return feed_origin(self.url)

    def read(self, settings: Settings) -> Reading:
        """The articles get the ids that a subscription would give them. Raises `Unreadable`."""
        try:
            reading = read_feed(settings, fetch_feed(settings, self.url, {}, trusted=True))
        except FetchFailed as error:
            raise Unreadable(str(error)) from None
        return replace(
            reading, articles=[scoped(each, feed_publisher(self.url)) for each in reading.articles]
        )


def find_sources(names: Iterable[str]) -> list[File | Feed]:
    """A folder stands for its visible files, and an OPML file for its feeds. Raises `SetupError`."""
    sources: list[File | Feed] = []
    for name in names:
        path = Path(name).expanduser()
        if name.lower().startswith(("http://", "https://")):
            sources.append(Feed(name))
        elif path.is_dir():
            visible = (each for each in path.rglob("*") if not _is_hidden(each.relative_to(path)))
            sources += [File(each) for each in sorted(visible) if each.is_file()]
        elif not path.exists():
            raise SetupError(f"{name}: no such file or folder. A feed's URL begins with http:// or https://.")
        elif path.suffix.lower() == ".opml":
            try:
                sources += map(Feed, read_opml(File(path).content()))
            except Unreadable as error:
                raise SetupError(f"{name}: {error}") from None
        else:
            sources.append(File(path))
    return sources


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
