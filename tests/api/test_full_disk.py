"""A real server whose files may not grow, which is how a quota or a full disk meets it."""

import resource
import sys

import httpx2
import pytest

from benchmarks.speed.embedded import running
from tests.support.system import Api

UNLIMITED = resource.RLIM_INFINITY


def clicks(page):
    return [
        {"id": f"{page}-{number}", "type": "click", "reader_id": f"reader-{number}", "article_id": "a"}
        for number in range(100)
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process")
def test_a_full_disk_refuses_writes_plainly_serves_feeds_and_loses_nothing(tmp_path):
    with running(tmp_path) as server, httpx2.Client(base_url=f"http://127.0.0.1:{server.port}") as http:
        system = Api(http)
        system.publish({"id": "a", "title": "Harbour reopens"})
        largest = max(each.stat().st_size for each in (tmp_path / "data").glob("newsweave.db*"))
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (largest + 300_000, UNLIMITED))
        replies = [http.post("/v1/events", json=clicks(page)) for page in range(30)]
        accepted = sum(reply.status_code == 202 for reply in replies)
        assert 0 < accepted < len(replies)
        assert (replies[-1].status_code, replies[-1].headers["Retry-After"]) == (503, "5")
        assert "disk is full" in replies[-1].json()["detail"]
        assert all(system.feed_ids() == ["a"] for _ in range(40))

        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (UNLIMITED, UNLIMITED))
        system.post("/v1/events", clicks("later"))
        assert system.article("a")["clicks"] == 100 * (accepted + 1)
        assert system.get("/v1/status")["dead_letters"] == 0
    assert "Traceback" not in server.log.read_text()
