"""The LLM's themes for the articles that are shown most. All of them would take hours on a CPU."""

import json
import logging
from collections import Counter
from functools import cache, partial
from pathlib import Path

from newsweave.config.settings import Settings
from newsweave.evaluation.ranking.dataset import Dataset
from newsweave.models.llm import load_llm
from newsweave.schemas.fields import digest
from newsweave.themes.llm_themes import ask_for_themes

log = logging.getLogger(__name__)


def llm_themes(settings: Settings, dataset: Dataset, count: int, folder: Path) -> dict[str, list[str]]:
    """Each reply is kept in `folder`, so an interrupted run goes on where it stopped."""
    folder = folder / "themes"
    folder.mkdir(exist_ok=True)
    llm = cache(partial(load_llm, settings))
    shown = Counter(
        each for listing in dataset.test for each in listing.article_ids if each in dataset.articles
    )
    found = {}
    for done, (article_id, _) in enumerate(shown.most_common(count)):
        article = dataset.articles[article_id]
        if not settings.llm_may_read(article):
            continue
        file = folder / digest(settings.llm_model, article.category, article.title, article.text)
        if not (file.exists() and file.stat().st_size):
            log.info("Asking for themes: %d of %d", done + 1, count)
            file.write_text(json.dumps(ask_for_themes(llm(), article)))
        if themes := json.loads(file.read_text()):
            found[article_id] = themes
    return found
