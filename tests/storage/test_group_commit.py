import asyncio
import threading

from sqlalchemy import select

from newsweave.config.errors import Unavailable
from newsweave.storage.group_commit import GroupCommit
from newsweave.storage.tables.runtime import sequences


def accept_behind_a_slow_one(database, names, cancelled=()):
    """The outcome for each name, the groups that were tried, and what is stored."""
    groups, writing, all_sent = [], threading.Event(), threading.Event()

    def write(tx, group):
        writing.set()
        all_sent.wait(60)
        groups.append(group)
        for name in group:
            tx.advance(name)
        for name, error in (("bad", ValueError), ("full", Unavailable)):
            if name in group:
                raise error(name)

    async def send():
        commits = GroupCommit(database, write)
        slow = asyncio.create_task(commits.accept("slow"))
        await asyncio.to_thread(writing.wait, 60)
        tasks = {name: asyncio.create_task(commits.accept(name)) for name in names}
        await asyncio.sleep(0)
        for name in cancelled:
            tasks[name].cancel()
            await asyncio.wait([tasks[name]])
        assert not slow.done()
        all_sent.set()
        return await asyncio.gather(*tasks.values(), return_exceptions=True)

    outcomes = [each and type(each) for each in asyncio.run(send())]
    with database.transaction() as tx:
        return outcomes, groups[1:], dict(tx.rows(select(sequences).where(sequences.c.name != "slow")))


def test_items_that_wait_together_share_a_transaction_but_for_one_that_was_given_up(database):
    assert accept_behind_a_slow_one(database, "abc", cancelled="b") == (
        [None, asyncio.CancelledError, None],
        [["a", "c"]],
        {"a": 1, "c": 1},
    )


def test_a_bad_item_fails_alone_and_the_others_are_stored_once(database):
    outcomes, _, stored = accept_behind_a_slow_one(database, ["a", "bad", "c"])
    assert (outcomes, stored) == ([None, ValueError, None], {"a": 1, "c": 1})


def test_an_outage_fails_the_whole_group_at_once(database):
    assert accept_behind_a_slow_one(database, ["a", "full"]) == ([Unavailable] * 2, [["a", "full"]], {})
