from sqlalchemy import select

from newsweave.events.selections import SELECTIONS, FeedServed, ServedCard
from newsweave.storage.tables.narratives import demand
from newsweave.storage.tables.ranking import reader_log
from tests.support.ferry import FIRE


def test_a_feed_that_is_recorded_after_its_readers_erasure_leaves_no_trace_of_them(system):
    system.publish(FIRE)
    [card] = system.feed("bo")
    served = ServedCard(
        article_id=FIRE["id"], narrative_id=card["narrative"]["id"], revision=1, score=0, features={}
    )
    late = FeedServed(reader_id="ada", request_id="late", time=system.clock() - 1, model="", cards=[served])
    system.http.delete("/v1/readers/ada")
    system.settle()
    with system.context.database.transaction() as tx:
        tx.emit(SELECTIONS, [late, late.model_copy(update={"reader_id": "cy"})])
    system.settle()
    with system.context.database.transaction() as tx:
        for table in (demand, reader_log):
            assert set(tx.column(select(table.c.reader_id))) == {"bo", "cy"}
