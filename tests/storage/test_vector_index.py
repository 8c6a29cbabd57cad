"""The contract of the vector index. Set NEWSWEAVE_TEST_QDRANT_URL to run it on a Qdrant server too."""

import os
import secrets

import numpy as np
import pytest
from qdrant_client import QdrantClient
from qdrant_client.http.exceptions import ResponseHandlingException
from sqlalchemy import select

from newsweave.config.durations import DAY
from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.ingest.upkeep import retire_old_articles
from newsweave.relations import membership
from newsweave.storage.catalog import Catalog
from newsweave.storage.own_index import OwnIndex
from newsweave.storage.qdrant_index import QdrantIndex, qdrant_client
from newsweave.storage.tables.relations import placements
from newsweave.storage.vector_index import Point, Probe, rebuild, repair
from scripts.processes import spare_port
from tests.support.processes import stub_server
from tests.support.system import SAMPLE_ARTICLES

SERVER = os.environ.get("NEWSWEAVE_TEST_QDRANT_URL")
EAST = np.array([1, 0], np.float32)
pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")


@pytest.fixture(params=["local", *["server"] * bool(SERVER)])
def qdrant(request):
    client = (
        QdrantClient(":memory:") if request.param == "local" else qdrant_client(Settings(qdrant_url=SERVER))
    )
    index = QdrantIndex(client, collection := f"test-{secrets.token_hex(4)}")
    yield index
    client.delete_collection(collection)
    index.close()


def test_an_empty_index_finds_nothing(qdrant, database):
    for index in (qdrant, OwnIndex(database)):
        index.upsert([])
        index.delete(["unknown"])
        assert (index.nearest([Probe(EAST)], 5), index.article_ids(), index.count()) == ([[]], set(), 0)


def test_both_indexes_search_nearest_first_within_the_limit_and_the_period(qdrant, system):
    dated = [each | {"published_at": f"2026-05-{day}"} for day, each in enumerate(SAMPLE_ARTICLES[:15], 10)]
    system.publish(*dated)
    rebuild(qdrant, system.context.database)
    entries = list(system.context.catalog.entries(each["id"] for each in dated).values())
    vector, times = entries[0].semantic, sorted(each.published_at for each in entries)
    entries.sort(key=lambda each: -float(each.semantic @ vector))
    period = times[3], times[-4]
    expected = [entries, [each for each in entries if period[0] <= each.published_at <= period[1]]]
    for index in (qdrant, system.context.index):
        found = index.nearest([Probe(vector), Probe(vector, period)], len(entries) - 2)
        assert found == [[each.id for each in some[: len(entries) - 2]] for some in expected]
        assert index.nearest([Probe(vector)], 0) == [[]]
    assert len(found[1]) < len(found[0])


def test_in_qdrant_a_second_write_replaces_and_a_deletion_holds(qdrant):
    qdrant.upsert([Point("east", 10, EAST), Point("north/ø", 20, EAST[::-1]), Point("gone", 30, EAST)])
    qdrant.upsert([Point("east", 10, -EAST)])
    qdrant.delete(["gone", "unknown"])
    assert qdrant.nearest([Probe(EAST)], 5) == [["north/ø", "east"]]
    assert (qdrant.article_ids(), qdrant.count()) == ({"north/ø", "east"}, 2)


@pytest.mark.parametrize("mend", [rebuild, repair])
def test_qdrant_can_be_made_to_agree_with_the_store(qdrant, sample, mend):
    kept, withdrawn = sample.feed_ids()[:2]
    sample.http.delete(f"/v1/articles/{withdrawn}")
    sample.settle()
    vector = sample.context.catalog.entries([kept])[kept].semantic
    qdrant.upsert([Point(name, 0, vector) for name in ("stray", withdrawn)])
    mend(qdrant, sample.context.database)
    assert qdrant.article_ids() == sample.context.index.article_ids()
    assert withdrawn not in qdrant.article_ids()
    assert qdrant.nearest([Probe(vector)], 1) == [[kept]]


def test_a_replica_that_slept_through_withdrawals_and_retention_catches_up(system):
    database, names = system.context.database, ("old", "withdrawn", "new")
    index, catalog = OwnIndex(database), Catalog(database)
    assert index.article_ids() == set()
    system.publish(*({"id": name, "title": f"News of {name}"} for name in names[:2]))
    assert index.article_ids() == set(catalog.entries(names)) == {"old", "withdrawn"}
    system.http.delete("/v1/articles/withdrawn")
    for _ in range(2):
        system.clock.now += 100 * DAY
        with database.transaction() as tx:
            retire_old_articles(system.context.settings, tx)
            membership.expire(tx)
        system.settle()
    system.publish({"id": "new", "title": "Later news"})
    with database.transaction() as tx:
        assert "old" not in tx.column(select(placements.c.article_id))
    assert index.article_ids() == set(catalog.entries(names)) == {"new"}


@pytest.mark.parametrize("status", [403, 429, 503, None])
def test_a_qdrant_server_that_refuses_or_is_down_is_an_outage(status):
    with stub_server(lambda request, body: (status, {"Retry-After": "1"}, b"{}")) as url:
        client = qdrant_client(Settings(qdrant_url=url if status else f"http://127.0.0.1:{spare_port()}"))
        with pytest.raises(Unavailable, match="Qdrant"):
            QdrantIndex(client, "news").upsert([Point("east", 10, EAST)])


@pytest.mark.parametrize(
    ("url", "dialled"),
    [
        ("https://qdrant.example:443", "https://qdrant.example:443"),
        ("http://qdrant.example:80/vectors", "http://qdrant.example:80/vectors"),
        ("https://qdrant.example", "https://qdrant.example:6333"),
        ("http://[::1]:7000", "http://[::1]:7000"),
    ],
)
def test_qdrant_is_dialled_at_the_port_that_its_url_gives(url, dialled):
    assert qdrant_client(Settings(qdrant_url=url))._client.rest_uri == dialled


def test_a_payload_index_that_failed_is_created_before_the_next_search(qdrant, monkeypatch):
    create, indexed = qdrant._client.create_payload_index, []

    def fail_once(collection, field, *arguments, **options):
        indexed.append(field)
        if len(indexed) == 1:
            raise ResponseHandlingException(TimeoutError())
        create(collection, field, *arguments, **options)

    monkeypatch.setattr(qdrant._client, "create_payload_index", fail_once)
    with pytest.raises(Unavailable):
        qdrant.upsert([Point("east", 10, EAST)])
    qdrant.upsert([Point("east", 10, EAST)])
    assert qdrant.nearest([Probe(EAST, (0, 20))], 5) == [["east"]]
    assert indexed == ["published_at"] * 2
