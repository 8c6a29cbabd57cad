from collections import defaultdict
from functools import partial

from newsweave.api.pool import Pool
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.readers import ERASURES
from newsweave.events.tombstones import TOMBSTONES
from newsweave.ingest import subscriptions
from newsweave.ingest.embargoes import RELEASE_SECONDS, release_due
from newsweave.ingest.forgetting import forget_articles, forget_readers
from newsweave.ingest.input_topic import consumer_name, take_articles, take_interactions
from newsweave.ingest.polling import FEEDS_AT_ONCE, poll_due
from newsweave.ingest.routes import routes
from newsweave.ingest.upkeep import apply_rights, retire_old_articles
from newsweave.runtime.service import Chore, Consumer, Context, Service, Task
from newsweave.storage.tombstones import announce_earlier_tombstones


def build(context: Context) -> Service:
    settings = context.settings

    def follow_settings() -> None:
        with context.database.transaction() as tx:
            subscriptions.follow_settings(tx, subscriptions.configured_feeds(settings))
            apply_rights(settings, tx)
            release_due(tx)
            announce_earlier_tombstones(tx)

    router = routes(context)
    router.include_router(subscriptions.routes(context))
    return Service(
        consumers=[
            Consumer(consumer_name(ARTICLES_IN), ARTICLES_IN, partial(take_articles, settings)),
            Consumer(
                consumer_name(INTERACTIONS_IN),
                INTERACTIONS_IN,
                partial(take_interactions, settings),
                2_000,
                parallel=True,
            ),
            Consumer("ingest.withdrawals", TOMBSTONES, forget_articles, 2_000),
            Consumer("ingest.erasures", ERASURES, forget_readers, 2_000),
        ],
        tasks=[Task("polling", partial(poll_due, context, defaultdict(partial(Pool, FEEDS_AT_ONCE))), 0.25)],
        chores=[Chore(60, partial(retire_old_articles, settings)), Chore(RELEASE_SECONDS, release_due)],
        prepare=follow_settings,
        routes=router,
    )
