from functools import partial

from fastapi import APIRouter

from newsweave.events.models import MODELS
from newsweave.events.readers import ERASURES
from newsweave.events.selections import SELECTIONS
from newsweave.ranking import editorial, journal, muting
from newsweave.ranking.ranker import Ranker
from newsweave.ranking.routes import routes
from newsweave.runtime.service import Chore, Consumer, Context, Service, Task

CATCH_UP_SECONDS = 2
LAPSE_SECONDS = 2
WARM_SECONDS = 0.05


def build(context: Context) -> Service:
    ranker = Ranker(context)

    def catch_up() -> None:
        with context.database.transaction() as tx:
            ranker.catch_up(tx)

    router = APIRouter()
    for each in (routes(context, ranker), muting.routes(context), editorial.routes(context)):
        router.include_router(each)
    return Service(
        consumers=[
            Consumer("ranking.feeds", SELECTIONS, journal.log_feeds, linger=0.25, synced=False),
            Consumer("ranking.erasures", ERASURES, journal.erase_readers),
            Consumer("ranking.models", MODELS, lambda tx, _: ranker.catch_up(tx)),
        ],
        chores=[
            Chore(context.settings.sweep_seconds, partial(journal.expire, context.settings)),
            Chore(LAPSE_SECONDS, partial(editorial.expire, context)),
        ],
        tasks=[
            Task("ranking.view", catch_up, CATCH_UP_SECONDS),
            Task("ranking.cards", ranker.warmer.step, WARM_SECONDS),
        ],
        prepare=catch_up,
        routes=router,
    )
