import asyncio
import json
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from newsweave.cli.main import app
from newsweave.cli.restore import restore
from newsweave.config.settings import Settings
from newsweave.delivery.notices import page_after
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.tombstones import TOMBSTONES, ReaderTombstone
from newsweave.ingest import service as ingest
from newsweave.ingest.intake import accept_articles, withdraw_article
from newsweave.runtime.commit import START, Record, process
from newsweave.runtime.kafka.broker import Broker
from newsweave.runtime.kafka.relay import Relay
from newsweave.schemas.article import Article
from newsweave.schemas.fields import digest, instant
from newsweave.storage.backup import DataFolder, store_of, write_backup
from newsweave.storage.database import DATABASE_FILE, Database, postgresql_engine
from newsweave.storage.tables.delivery import follows
from newsweave.storage.tables.ingest import articles
from newsweave.storage.tables.runtime import offsets
from newsweave.storage.tombstones import append_to_log, read_log
from tests.support.ferry import FIRE
from tests.support.servers import tool

OLIVES = {"id": "olives", "title": "Olive harvest reaches 100 tonnes"}
CHESS = {"id": "chess", "title": "Schoolgirl wins the chess open"}


def command(*arguments, **settings):
    variables = {f"NEWSWEAVE_{name.upper()}": str(value) for name, value in settings.items()}
    done = CliRunner().invoke(app, list(map(str, arguments)), env=variables)
    assert done.exit_code == 0, done.output
    return done.output


def narratives(system):
    """By article. Being shown stores them."""
    shown = {item["article"]["id"]: item["narrative"] for item in system.feed()}
    system.settle()
    return shown


@pytest.fixture
def old(start_system, tmp_path):
    """A system that went on after its backup."""
    system = start_system(tombstone_dir=tmp_path / "elsewhere")
    system.publish(FIRE, OLIVES, CHESS | {"id": "released", "status": "withheld", "version": 1})
    system.publish({"id": "released", "title": "Tram fares frozen", "version": 2})
    for reader in ("ana", "ben"):
        system.click(reader, "olives")
        system.http.put(f"/v1/readers/{reader}/mutes", json={"themes": ["golf"]})
    narratives(system)
    write_backup(DataFolder(tmp_path / "data"), tmp_path / "backup.zip")
    system.publish(CHESS, OLIVES | {"title": "Olive harvest reaches 200 tonnes"})
    system.shown = narratives(system)
    system.http.delete("/v1/articles/fire")
    system.http.delete("/v1/readers/ana")
    system.settle()
    system.embedded.runner.stop()
    system.context.database.close()
    return system


@pytest.mark.parametrize("survivor", ["folder", "moved folder", "log", "log beside a damaged database"])
def test_withdrawals_and_erasures_since_the_backup_hold(old, start_system, tmp_path, survivor):
    data, options, settings = tmp_path / "data", [], {}
    if survivor == "moved folder":
        options = ["--from", data.rename(tmp_path / "moved")]
    elif survivor == "log":
        shutil.rmtree(data)
        settings = {"tombstone_dir": tmp_path / "elsewhere"}
    elif survivor != "folder":
        shutil.copytree(tmp_path / "elsewhere", data, dirs_exist_ok=True)
        (data / DATABASE_FILE).write_bytes(b"damaged" * 1000)
    said = command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "new", *options, **settings)
    assert "1 withdrawals and 1 erasures" in said
    assert "WARNING" not in said

    new = start_system(data_dir=tmp_path / "new")
    assert set(new.feed_ids()) == {"olives", "released"}
    assert new.http.get(f"/v1/narratives/{old.shown['fire']['id']}").status_code == 410
    new.click("ana", "olives")
    assert not any(new.get("/v1/readers/ana/export")["tables"].values())
    assert new.profile("ben")["clicks"] == 1


def test_with_nothing_left_it_warns_and_still_repeats_no_number(old, start_system, tmp_path):
    seen = page_after(old.context, 0)
    old.context.database.close()
    shutil.rmtree(tmp_path / "data")
    assert "WARNING" in command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "new")

    new = start_system(data_dir=tmp_path / "new")
    [(resumed, resync)] = page_after(new.context, seen.position).events
    assert resync.type == "newsweave.resync"
    assert resumed > seen.position
    new.publish(CHESS)
    shown = narratives(new)
    assert shown["chess"]["id"] == old.shown["chess"]["id"]
    highest = max(event.data.revision for _, event in seen.events)
    assert min(each["revision"] for each in shown.values()) > highest
    new.click("ben", "olives", id="later", revision=shown["olives"]["revision"])
    new.http.delete("/v1/articles/olives")
    new.settle()
    events = {event.subject: event for _, event in page_after(new.context, resumed).events}
    assert events[shown["chess"]["id"]].type == "newsweave.narrative.created"
    assert events[shown["olives"]["id"]].type == "newsweave.narrative.retracted"
    assert events[shown["olives"]["id"]].data.revision == shown["olives"]["revision"] + 1

    command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "again", "--from", tmp_path / "new")
    again = narratives(start_system(data_dir=tmp_path / "again"))
    assert "olives" not in again
    assert again["fire"]["revision"] > shown["olives"]["revision"] + 1


def test_another_systems_tombstones_in_the_same_place_are_left_alone(old, start_system, tmp_path):
    (tmp_path / "data").rename(tmp_path / "moved")
    other = start_system()
    other.publish(OLIVES)
    other.http.delete("/v1/articles/olives")
    other.settle()
    assert "WARNING" in command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "new")
    said = command("recover", "--data-dir", tmp_path / "new", "--from", tmp_path / "moved")
    assert "1 withdrawals and 1 erasures" in said
    assert set(start_system(data_dir=tmp_path / "new").feed_ids()) == {"olives", "released"}


def test_editors_later_blocks_and_retractions_hold_if_the_old_database_survives(
    system, start_system, tmp_path
):
    system.publish(FIRE, OLIVES, CHESS)
    shown = narratives(system)
    write_backup(DataFolder(tmp_path / "data"), tmp_path / "backup.zip")
    system.http.put("/v1/editorial/blocks/article/fire")
    system.http.put(f"/v1/narratives/{shown['olives']['id']}/retraction")
    said = command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "new")
    assert "2 of the editors'" in said
    assert start_system(data_dir=tmp_path / "new").feed_ids() == ["chess"]


def read_again(system, *sent):
    """Takes each message's time and article."""
    [consumer] = [each for each in ingest.build(system.context).consumers if each.topic is ARTICLES_IN]
    with system.context.database.transaction() as tx:
        tx.execute(offsets.delete().filter_by(consumer=consumer.name))
    records = [Record(n, "", json.dumps(article), time=at) for n, (at, article) in enumerate(sent)]
    process(system.context.database, consumer, 0, START, records)
    system.settle()


@pytest.mark.parametrize("survivor", ["database", "log"])
@pytest.mark.parametrize("version", [{}, {"version": 2}])
def test_embargoes_since_the_backup_hold(start_system, clock, tmp_path, survivor, version):
    clock.now = time.time()  # As the command's.
    old = start_system(tombstone_dir=tmp_path / "elsewhere")
    embargo = {"embargo_until": instant(clock.now + 3_600).isoformat()} | version
    old.publish(FIRE, OLIVES, OLIVES | embargo | {"version": 1}, OLIVES | {"version": 2})
    write_backup(DataFolder(tmp_path / "data"), tmp_path / "backup.zip")
    read_again(old, first := (clock.now, CHESS))
    old.publish(FIRE | embargo, CHESS | embargo)
    settings = {}
    if survivor == "log":
        shutil.rmtree(tmp_path / "data")
        settings = {"tombstone_dir": tmp_path / "elsewhere"}
    said = command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "new", **settings)
    assert "2 later embargoes" in said

    new = start_system(data_dir=tmp_path / "new")
    read_again(new, first)
    assert new.feed_ids() == ["olives"]
    assert new.publish(CHESS | embargo)["errors"] == []
    assert new.feed_ids() == ["olives"]
    new.pass_time(3_601)
    assert set(new.feed_ids()) == {"olives", "fire", "chess"}


def test_messages_that_are_read_again_release_nothing_that_was_withheld_later(start_system, clock, tmp_path):
    clock.now = time.time() - 100
    old = start_system()
    write_backup(DataFolder(tmp_path / "data"), tmp_path / "backup.zip")
    sent = [(clock(), {"id": "chess", "title": f"Chess open: move {n}"}) for n in range(40)]
    read_again(old, *sent)
    old.publish({"id": "chess", "status": "withheld"})
    command("restore", tmp_path / "backup.zip", "--data-dir", tmp_path / "new")

    new = start_system(data_dir=tmp_path / "new")
    read_again(new, *sent)
    assert new.feed_ids() == []
    read_again(new, (clock(), CHESS))
    assert new.feed_ids() == ["chess"]


def test_clicks_without_ids_that_are_read_again_neither_count_twice_nor_undo_an_erasure(system):
    def rewind_and_read():
        with system.context.database.transaction() as tx:
            tx.execute(offsets.delete().filter_by(consumer=consumer.name))
        process(system.context.database, consumer, 0, START, records)
        system.settle()
        return [system.profile(reader)["clicks"] for reader in ("ana", "ben")]

    [consumer] = [each for each in ingest.build(system.context).consumers if each.topic is INTERACTIONS_IN]
    clicks = [{"type": "click", "reader_id": each, "article_id": "a"} for each in ("ana", "ben", "ben")]
    records = [Record(position, "", json.dumps(clicks), time=5) for position in (0, 1)]
    assert rewind_and_read() == [2, 4]
    system.http.delete("/v1/readers/ana")
    assert rewind_and_read() == [0, 4]


def test_a_line_cut_short_by_a_crash_spoils_no_other(tmp_path):
    first, second = (ReaderTombstone(id=name, time=1) for name in "ab")
    append_to_log(file := tmp_path / "log", [first, second])
    file.write_bytes(file.read_bytes()[:-5])
    append_to_log(file, [second])
    assert list(read_log(file)) == [first, second]


@pytest.mark.parametrize("survivor", ["kafka", "database"])
def test_a_cluster_is_restored_with_its_later_tombstones(
    postgres, postgresql_database, postgresql_url, tmp_path, monkeypatch, request, survivor
):
    monkeypatch.setenv("PATH", str(Path(tool("pg_dump")).parent), prepend=":")
    settings = request.getfixturevalue("kafka_settings") if survivor == "kafka" else Settings()
    with postgresql_database.transaction() as tx:
        accept_articles(tx, settings, [Article(**FIRE), Article(**OLIVES)])
        tx.insert(follows, [{"reader_id": each, "story_id": "s", "time": tx.now} for each in ("ana", "ben")])
    write_backup(store_of(Settings(database_url=postgresql_url), None), tmp_path / "backup")
    with postgresql_database.transaction() as tx:
        accept_articles(tx, settings, [Article(**CHESS)])
        withdraw_article(tx, "fire")
        withdraw_article(tx, "chess")
        tx.emit(TOMBSTONES, [ReaderTombstone(id=digest("ana"), time=tx.now)])

    async def publish(broker):
        async with broker.producer() as producer:
            await Relay(postgresql_database, broker, [TOMBSTONES], []).step(producer, TOMBSTONES.name)

    if survivor == "kafka":
        asyncio.run(publish(Broker(settings)))
    url = postgres.new_database()
    settings = Settings(**settings.model_dump(exclude_unset=True), database_url=url)
    named = [] if survivor == "kafka" else [postgresql_url]
    said = restore(settings, store_of(settings, None), tmp_path / "backup", named)
    assert "2 withdrawals and 1 erasures" in str(said)
    with closing(Database(postgresql_engine(url))) as new, new.transaction() as tx:
        statuses = dict(tx.rows(select(articles.c.id, articles.c.status)))
        assert statuses == {"fire": "canceled", "chess": "canceled", "olives": "usable"}
        assert tx.column(select(follows.c.reader_id)) == ["ben"]
