"""Articles as serving would hold them, with their themes and vectors."""

import logging
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from newsweave.config.models import MULTILINGUAL_MODELS, ModelSettings
from newsweave.config.settings import Settings
from newsweave.models.article_texts import article_texts
from newsweave.nlp.language import JUDGED_CHARACTERS, language_of
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest
from newsweave.storage.entries import Entry
from newsweave.storage.vectors import Vectors, from_bytes, to_bytes
from newsweave.themes.topics import find_topics

if TYPE_CHECKING:
    from newsweave.models.encoder import Encoder

log = logging.getLogger(__name__)
MULTILINGUAL = MULTILINGUAL_MODELS["encoder_model"]
TEXTS_AT_ONCE = 8_192
SAMPLE = 1_000
# Headlines are short, so many English ones cannot be told from another language.
ENGLISH_SHARE = 0.4


def choose_encoder(settings: Settings, articles: Mapping[str, Article]) -> str:
    """The operator's own choice, or else the default that suits the language."""
    sample = list(islice(articles.values(), 0, None, max(1, len(articles) // SAMPLE)))
    languages = [language_of(each.opening(JUDGED_CHARACTERS), each.language) for each in sample]
    english = languages.count("en") >= ENGLISH_SHARE * len(sample)
    return settings.encoder_model if english or "encoder_model" in settings.model_fields_set else MULTILINGUAL


class CachedEncoder:
    """Encodes each text once, however many runs there are and wherever one is interrupted."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        folder.mkdir(parents=True, exist_ok=True)
        # A model in a folder may be trained anew under the same name.
        changed = [file.stat().st_mtime_ns for file in sorted(Path(name).expanduser().glob("*.safetensors"))]
        self._file = folder / f"vectors-{digest(name, changed, size=8)}.db"

    @cached_property
    def _encoder(self) -> "Encoder":
        from newsweave.models.encoder import Encoder

        return Encoder(self.name)

    def encode(self, texts: Sequence[str]) -> list[Vectors]:
        keys = {text: digest(text) for text in texts}
        with closing(sqlite3.connect(self._file, timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
            found = {
                text: row[0]
                for text, key in keys.items()
                for row in cache.execute("SELECT vector FROM vectors WHERE key = ?", [key])
            }
            missing = sorted(keys.keys() - found.keys(), key=lambda text: (len(text), text))
            for start in range(0, len(missing), TEXTS_AT_ONCE):
                if len(missing) > SAMPLE:
                    log.info("Encoding: %d of %d texts to go", len(missing) - start, len(missing))
                chunk = missing[start : start + TEXTS_AT_ONCE]
                found.update(zip(chunk, map(to_bytes, self._encoder.encode(chunk)), strict=True))
                with cache:
                    rows = [(keys[text], found[text]) for text in chunk]
                    cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
        return [from_bytes(found[text]) for text in texts]


def embed_all(
    encoder: CachedEncoder, articles: Mapping[str, Article], themes: Mapping[str, list[str]] | None = None
) -> dict[str, Entry]:
    """The given themes follow an article's topics."""
    settings = ModelSettings(encoder_model=encoder.name)
    found = find_topics(settings, lambda texts: np.array(encoder.encode(texts)), list(articles.values()))
    chosen = [[*each.themes, *(themes or {}).get(key, ())] for key, each in zip(articles, found, strict=True)]
    texts = list(map(article_texts, articles.values(), chosen))
    semantic, theme = (encoder.encode([pair[view] for pair in texts]) for view in (0, 1))
    return {
        article.id: Entry(article, 1, chosen[row], semantic[row], theme[row])
        for row, article in enumerate(articles.values())
    }
