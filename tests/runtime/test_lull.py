import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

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


def test_threads_take_short_turns_only_until_the_last_request_ends():
    lull, usual = Lull(), sys.getswitchinterval()
    with lull:
        with lull:
            pass
        assert sys.getswitchinterval() < usual
    assert sys.getswitchinterval() == pytest.approx(usual, rel=0.01)


def test_a_request_that_never_ends_stops_no_consumer(system):
    with system.context.lull:
        system.publish({"id": "a", "title": "Harbour reopens"})
        assert system.feed_ids() == ["a"]
