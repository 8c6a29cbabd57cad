"""Data that the released commit wrote opens whole. `make.py` made the files."""

import json
import lzma
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from sqlalchemy import select

from newsweave.delivery.notices import page_after
from newsweave.storage.database import DATABASE_FILE, Database, postgresql_engine
from newsweave.storage.schema import migrate
from newsweave.storage.tables.runtime import offsets
from tests.support.servers import embedded_on, tool
from tests.support.system import SAMPLE_ARTICLES

WITHDRAWN, BLOCKED = SAMPLE_ARTICLES[1], "sample-meteor-2"


def unpacked(name):
    return lzma.decompress(Path(__file__).with_name(f"{name}.xz").read_bytes())


@pytest.fixture(params=["folder", "cluster"])
def kept(request, tmp_path, clock, monkeypatch):
    """Puts the data where the system will open it, and gives the released API's answers."""
    said = json.loads(unpacked(f"{request.param}.json"))
    clock.now = said["time"] + 60
    with ExitStack() as stack:
        if request.param == "folder":
            (tmp_path / "data").mkdir()
            (tmp_path / "data" / DATABASE_FILE).write_bytes(unpacked("folder.db"))
        else:
            url = request.getfixturevalue("postgres").new_database()
            load = [tool("psql"), "--set=ON_ERROR_STOP=1", url]
            subprocess.run(load, input=unpacked("cluster.sql"), check=True, capture_output=True)
            database = stack.enter_context(closing(Database(postgresql_engine(url))))
            take_out_kafka_offsets(database)
            stack.enter_context(embedded_on(database, monkeypatch))
        yield said["answers"]


def take_out_kafka_offsets(database):
    """They must survive the migration, but mean nothing to the embedded runner that reads the data here."""
    kept = select(*offsets.c["consumer", "partition", "position", "sequence"])
    with database.transaction() as tx:
        before = set(tx.rows(kept))
    migrate(database.engine)
    with database.transaction() as tx:
        assert before and set(tx.rows(kept)) == before
        tx.execute(offsets.delete())


def holds(now, then):
    """Whether an answer says all that it did. It may have gained fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_all_that_the_released_commit_stored_is_there(kept, start_system):
    system = start_system()
    for service in system.embedded._services:
        service.prepare()
    system.settle()

    for path in ("readers/ana/mutes", "readers/ana/follows", "editorial", "generation-stops"):
        assert holds(system.get(f"/v1/{path}"), kept[f"/v1/{path}"]), path
    profile, status = system.profile("ana"), system.get("/v1/status")
    visits = kept["/v1/readers/ana/profile"]["history"]
    assert holds(
        profile["history"], [{name: each[name] for name in ("article_id", "time")} for each in visits]
    )
    assert (profile["clicks"], profile["stated_interests"]) == (3, ["chess", "glaciers"])
    assert (status["articles"], status["stories"]) == (48, kept["/v1/status"]["stories"])
    for each in SAMPLE_ARTICLES:
        if each["id"] not in (WITHDRAWN["id"], BLOCKED):
            assert holds(system.article(each["id"]), each), each["id"]
    [webhook], [then] = system.get("/v1/webhooks")["items"], kept["/v1/webhooks"]["items"]
    assert (webhook["id"], webhook["url"]) == (then["id"], then["url"])
    assert webhook["waiting"] >= then["waiting"] > 0
    assert len(page_after(system.context, 0).events) >= then["waiting"]

    # A narrative may be written afresh, but only under a higher revision.
    narratives = {each["id"]: each for each in system.get("/v1/narratives", limit=200)["items"]}
    for then in kept["/v1/narratives?limit=200"]["items"]:
        now = narratives[then["id"]]
        assert (now["readers"], now["retracted_by_editor"]) == (then["readers"], then["retracted_by_editor"])
        if (before := then["narrative"]) and BLOCKED not in before["sources"]:
            after = now["narrative"]
            assert after["revision"] > before["revision"] or holds(after["sentences"], before["sentences"])
    [audit] = [path for path in kept if path.endswith("/audit")]
    assert holds(system.get(audit)["items"][-len(kept[audit]["items"]) :], kept[audit]["items"])

    # The letter stays, without the withdrawn article's text.
    [letter], [then] = system.get("/v1/dead-letters")["items"], kept["/v1/dead-letters"]["items"][:1]
    assert (letter["id"], letter["time"]) == (then["id"], then["time"])
    assert WITHDRAWN["title"] in str(then)
    assert WITHDRAWN["title"] not in str(letter)

    # Sending old things again undoes no withdrawal, erasure or correction, and counts nothing twice.
    stale = {"id": "versioned", "title": "Tram fares rise", "version": 2}
    system.http.post("/v1/articles", json=[*SAMPLE_ARTICLES, stale])
    system.click("erased-reader", "sample-bank-1")
    system.click("ana", "sample-cup-1")
    assert system.get("/v1/status")["articles"] == 48
    assert system.article("versioned")["title"] == "Tram fares frozen"
    assert [system.profile(reader)["clicks"] for reader in ("ana", "erased-reader")] == [3, 0]
    feed = system.feed("ana", 50)
    assert feed[0]["article"]["id"] == "sample-snow-1"
    assert not {WITHDRAWN["id"], BLOCKED} & {card["article"]["id"] for card in feed}
    assert not [card for card in feed if "Tessaly" in str(card["article"]["source"])]
