import threading
from dataclasses import replace

import pytest
from sqlalchemy import select

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.events.articles import ARTICLES, THEMED, ArticleChanged
from newsweave.runtime.commit import START, Fenced, Record, committed, process
from newsweave.runtime.dead_letters import FAILURES_A_MINUTE, expire, set_aside
from newsweave.runtime.embedded import EmbeddedRunner
from newsweave.runtime.service import Consumer
from newsweave.storage.tables.runtime import dead_letters, outbox, sequences


def event(name):
    return ArticleChanged(article_id=name, revision=1)


def records(*names):
    return [Record(position, name, event(name).model_dump_json()) for position, name in enumerate(names)]


def count(tx, batch):
    for each in batch.events:
        tx.advance(each.article_id)
        tx.emit(THEMED, [each])
        if each.article_id == "bad":
            raise ValueError("cannot be handled")


COUNTER = Consumer("counter", ARTICLES, count)


def state(database):
    with database.transaction() as tx:
        emitted = tx.column(
            select(outbox.c.key).where(outbox.c.topic == "themed").order_by(outbox.c.position)
        )
        return dict(tx.rows(select(sequences))), emitted, committed(tx, "counter", 0)


def reasons(database):
    with database.transaction() as tx:
        return dict(tx.rows(select(dead_letters.c.key, dead_letters.c.reason)))


def test_a_former_owners_replay_changes_nothing(database):
    process(database, COUNTER, 0, START, records("a", "b"))
    with pytest.raises(Fenced):
        process(database, COUNTER, 0, START, records("a", "b"))
    assert state(database) == ({"a": 1, "b": 1}, ["a", "b"], 1)


def test_a_bad_event_is_set_aside_with_its_reason_and_the_rest_apply_once_in_order(database):
    process(database, COUNTER, 0, START, records("a", "b", "bad", "c", "d"))
    assert state(database) == ({"a": 1, "b": 1, "c": 1, "d": 1}, ["a", "b", "c", "d"], 4)
    assert reasons(database) == {"bad": "ValueError: cannot be handled"}


@pytest.mark.parametrize(
    ("payload", "reason"),
    [("{", "Invalid JSON"), ('{"v": 2, "article_id": "x", "revision": 1}', "v: Input should be 1")],
)
def test_an_unreadable_event_is_set_aside(database, payload, reason):
    process(database, COUNTER, 0, START, [*records("a"), Record(1, "x", payload)])
    assert state(database) == ({"a": 1}, ["a"], 1)
    assert reason in reasons(database)["x"]


def test_a_consumer_that_fails_on_everything_leaves_most_in_its_topic(database, clock):
    consumer, batch = replace(COUNTER), records(*["bad"] * (FAILURES_A_MINUTE + 5))
    with pytest.raises(Unavailable, match="cannot be handled"):
        process(database, consumer, 0, START, batch)
    assert state(database)[2] == FAILURES_A_MINUTE - 1
    foreign = batch[FAILURES_A_MINUTE]._replace(fault="not UTF-8")
    process(database, consumer, 0, foreign.position - 1, [foreign])
    clock.now += 60
    process(database, consumer, 0, foreign.position, batch[foreign.position + 1 :])
    assert state(database)[2] == batch[-1].position


def test_the_log_keeps_an_event_until_every_consumer_has_it(database):
    runner = EmbeddedRunner(database, [COUNTER, Consumer("slow", ARTICLES, count)], threading.Event())
    with database.transaction() as tx:
        tx.emit(ARTICLES, [event("a")])
    for consumer, left in ((COUNTER, ["a"]), (Consumer("slow", ARTICLES, count), [])):
        process(database, consumer, 0, START, [records("a")[0]._replace(position=1)])
        with database.transaction() as tx:
            runner.trim(tx)
            assert tx.column(select(outbox.c.key).where(outbox.c.topic == "articles")) == left


def test_the_log_keeps_nothing_that_has_no_consumer(database):
    process(database, COUNTER, 0, START, records("a"))
    with database.transaction() as tx:
        EmbeddedRunner(database, [COUNTER], threading.Event()).trim(tx)
    assert state(database)[1] == []


def test_dead_letters_are_bounded_by_age_and_by_number(database, clock):
    settings = Settings(dead_letter_days=1, max_dead_letters=2)
    for keys, wait, left in ((["old"], 86_401, []), (["a", "b", "c"], 0, ["b", "c"])):
        with database.transaction() as tx:
            for key in keys:
                set_aside(tx, "counter", "articles", key, "{}", ValueError())
        clock.now += wait
        with database.transaction() as tx:
            expire(settings, tx)
        assert sorted(reasons(database)) == left


def test_a_caller_waits_only_for_its_own_key_and_ends_a_consumers_lingering(database):
    runner = EmbeddedRunner(database, [replace(COUNTER, linger=3_600)], threading.Event())
    runner.start()
    with database.transaction() as tx:
        tx.emit(ARTICLES, [event("a")])
    assert runner.catch_up("counter", 0, key="b")
    assert state(database)[0] == {}
    assert runner.catch_up("counter", 60, key="a")
    assert state(database)[0] == {"a": 1}
    runner.stop()


def test_the_batch_after_one_that_a_caller_asked_for_does_not_linger(database):
    handled = threading.Event()
    consumer = Consumer("counter", ARTICLES, lambda _tx, _batch: handled.set(), linger=3_600)
    runner = EmbeddedRunner(database, [consumer], threading.Event())
    runner.start()
    assert runner.catch_up("counter", 0, key="a")
    with database.transaction() as tx:
        tx.emit(ARTICLES, [event("a")])
    assert handled.wait(60)
    runner.stop()
