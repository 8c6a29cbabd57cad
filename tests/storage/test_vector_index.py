"""The contract of the vector index. Set NEWSWEAVE_TEST_QDRANT_URL to run it on a Qdrant server too."""

import os
import secrets

import numpy as np
import pytest
from qdrant_client import QdrantClient

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.storage.edge_index import EdgeIndex
from newsweave.storage.following_index import PRUNE_SECONDS, FollowingIndex
from newsweave.storage.qdrant_index import QdrantIndex, qdrant_client
from newsweave.storage.tables.relations import placements
from newsweave.storage.vector_index import Point, rebuild, repair
from newsweave.storage.vectors import unit
from scripts.servers import spare_port
from tests.support.processes import stub_server

SERVER = os.environ.get("NEWSWEAVE_TEST_QDRANT_URL")
EAST, NORTH, BETWEEN = unit(np.array([[1, 0], [0, 1], [1, 1]], np.float32))
POINTS = [
    Point("east", 10, EAST, NORTH),
    Point("north/ø", 20, NORTH, EAST),
    Point("between", 30, BETWEEN, BETWEEN),
]
pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")


@pytest.fixture(params=["edge", "following", "qdrant-local", *["qdrant-server"] * bool(SERVER)])
def index(request, tmp_path, database):
    if request.param == "edge":
        index = EdgeIndex(tmp_path / "index")
    elif request.param == "following":
        index = FollowingIndex(tmp_path / "index", database)
    else:
        client = (
            QdrantClient(":memory:")
            if request.param == "qdrant-local"
            else qdrant_client(Settings(qdrant_url=SERVER))
        )
        index = QdrantIndex(client, collection := f"test-{secrets.token_hex(4)}")
    yield index
    if isinstance(index, QdrantIndex):
        client.delete_collection(collection)
    index.close()


def test_an_empty_index_finds_nothing(index):
    index.upsert([])
    index.delete(["unknown"])
    assert (index.nearest("semantic", EAST, 5), index.article_ids(), index.count()) == ([], set(), 0)


def test_each_view_is_searched_nearest_first_within_the_limit_and_the_period(index):
    index.upsert(POINTS)
    assert index.nearest("semantic", EAST, 5) == ["east", "between", "north/ø"]
    assert index.nearest("theme", EAST, 2) == ["north/ø", "between"]
    assert index.nearest("semantic", EAST, 5, (20, 30)) == ["between", "north/ø"]
    assert index.nearest("semantic", EAST, 0) == []


def test_a_second_write_replaces_and_a_deletion_holds(index):
    index.upsert(POINTS)
    index.upsert([Point("east", 10, -EAST, NORTH)])
    index.delete(["between", "unknown"])
    assert index.nearest("semantic", EAST, 5) == ["north/ø", "east"]
    assert (index.article_ids(), index.count()) == ({"north/ø", "east"}, 2)


@pytest.mark.parametrize("mend", [rebuild, repair])
def test_it_can_be_made_to_agree_with_the_store(index, sample, mend):
    kept, withdrawn = sample.feed_ids()[:2]
    sample.http.delete(f"/v1/articles/{withdrawn}")
    sample.settle()
    vector = sample.context.catalog.entries([kept])[kept].semantic
    index.upsert([Point(name, 0, vector, vector) for name in ("stray", withdrawn)])
    mend(index, sample.context.database)
    assert index.article_ids() == sample.context.index.article_ids()
    assert withdrawn not in index.article_ids()
    assert index.nearest("semantic", vector, 1) == [kept]


def test_a_replicas_own_index_follows_arrivals_withdrawals_and_retention(system, tmp_path):
    index = FollowingIndex(tmp_path / "index", system.context.database)
    assert index.article_ids() == set()
    system.publish(*({"id": name, "title": f"News of {name}"} for name in ("kept", "withdrawn", "expired")))
    assert index.article_ids() == {"kept", "withdrawn", "expired"}
    system.http.delete("/v1/articles/withdrawn")
    system.settle()
    with system.context.database.transaction() as tx:
        tx.execute(placements.delete().where(placements.c.article_id == "expired"))
    assert index.article_ids() == {"kept", "expired"}
    system.clock.now += PRUNE_SECONDS
    assert index.article_ids() == {"kept"}
    index.close()


@pytest.mark.parametrize("status", [403, 429, 503, None])
def test_a_qdrant_server_that_refuses_or_is_down_is_an_outage(status):
    with stub_server(lambda request, body: (status, {"Retry-After": "1"}, b"{}")) as url:
        client = qdrant_client(Settings(qdrant_url=url if status else f"http://127.0.0.1:{spare_port()}"))
        with pytest.raises(Unavailable, match="Qdrant"):
            QdrantIndex(client, "news").upsert(POINTS)
