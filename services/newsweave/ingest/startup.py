"""The sources that `newsweave up` is started with."""

from collections.abc import Callable, Sequence

from newsweave.config.settings import Settings
from newsweave.ingest.importing import import_articles
from newsweave.ingest.intake import accept_articles
from newsweave.ingest.replays import Origin
from newsweave.ingest.sources import Feed, File
from newsweave.ingest.subscriptions import awaits_first_poll
from newsweave.runtime.service import Context
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Receipt


def subscribed_to(settings: Settings, sources: Sequence[File | Feed]) -> Settings:
    urls = [source.url for source in sources if isinstance(source, Feed)]
    return settings.model_copy(update={"feeds": settings.feeds + urls})


def load_sources(
    context: Context, sources: Sequence[File | Feed], wait_for_room: Callable[[], object]
) -> None:
    """Imports the files, then waits until each feed of the settings has been tried once."""

    def accept(articles: Sequence[Article], guids: bool, origin: Origin) -> Receipt:
        wait_for_room()
        with context.database.transaction() as tx:
            return accept_articles(tx, context.settings, articles, origin=origin, guids=guids, bulk=True)

    def is_waiting() -> bool:
        with context.database.transaction() as tx:
            return awaits_first_poll(tx)

    for source in sources:
        if isinstance(source, File):
            import_articles(source, context.settings, accept)
    while is_waiting() and not context.stopping.wait(0.1):
        pass
