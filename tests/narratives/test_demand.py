import pytest
from sqlalchemy import select

from newsweave.events.selections import SELECTIONS, FeedServed, ServedCard
from newsweave.storage.tables.narratives import demand
from newsweave.storage.tables.ranking import reader_log
from newsweave.storage.transaction import Transaction
from tests.support.audience import heard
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


@pytest.mark.parametrize("is_stored", [False, True])
@pytest.mark.parametrize(
    ("change", "kind"),
    [({"title": "Smoke on the ferry Aurora"}, "updated"), ({"status": "canceled"}, "retracted")],
)
def test_a_correction_that_comes_before_a_feed_is_recorded_still_reaches_its_reader(
    system, monkeypatch, is_stored, change, kind
):
    system.publish(FIRE)
    if is_stored:
        system.feed("bo")
        system.settle()
    delayed = []
    with monkeypatch.context() as patch:
        patch.setattr(Transaction, "emit", lambda _tx, _topic, events: delayed.extend(events))
        [card] = system.feed("ada")
    system.publish(FIRE | change)
    already_sent = len(heard(system))
    with system.context.database.transaction() as tx:
        tx.emit(SELECTIONS, delayed)
    event = heard(system, "ada")[already_sent:][-1]
    assert event.data.revision > card["narrative"]["revision"]
    assert (event.type.rpartition(".")[2], event.data.corrected) == (kind, True)
    assert (event.data.narrative and event.data.narrative.headline) == change.get("title")
