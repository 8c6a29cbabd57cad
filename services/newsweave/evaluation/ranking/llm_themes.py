"""The LLM's themes for the articles that are shown most. All of them would take hours on a CPU."""

from collections import Counter
from functools import cache, partial
from pathlib import Path

from newsweave.config.settings import Settings
from newsweave.evaluation.ranking.dataset import Dataset
from newsweave.models.llm import load_llm
from newsweave.themes.llm_themes import ask_for_themes
from newsweave.trainer.worklog import Worklog


def llm_themes(settings: Settings, dataset: Dataset, count: int, folder: Path) -> dict[str, list[str]]:
    """Each reply is kept in `folder`, so an interrupted run goes on where it stopped."""
    llm = cache(partial(load_llm, settings))
    shown = Counter(
        each for listing in dataset.test for each in listing.article_ids if each in dataset.articles
    )
    most_shown = (dataset.articles[each] for each, _ in shown.most_common(count))
    articles = list(filter(settings.llm_may_read, most_shown))
    found = Worklog(folder / "themes").map(
        settings.llm_model,
        lambda batch: [ask_for_themes(llm(), each) for each in batch],
        articles,
        key=lambda each: str((each.category, each.title, each.text)),
        batch=1,
    )
    return {each.id: themes for each, themes in zip(articles, found, strict=True) if themes}
