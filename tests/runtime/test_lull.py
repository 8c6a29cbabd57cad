from concurrent.futures import ThreadPoolExecutor

from newsweave.runtime.lull import Lull
from tests.support.system import DEADLINE_SECONDS


def test_work_waits_for_the_last_request_but_not_for_ever():
    lull = Lull()
    with ThreadPoolExecutor(1) as pool, lull:
        with lull:
            assert not lull.wait(0)
        assert not pool.submit(lull.wait).result()
    with ThreadPoolExecutor(1) as pool:
        with lull:
            waiting = pool.submit(lull.wait, DEADLINE_SECONDS)
        assert waiting.result()


def test_a_request_that_never_ends_stops_no_consumer(system):
    with system.context.lull:
        system.publish({"id": "a", "title": "Harbour reopens"})
        assert system.feed_ids() == ["a"]
