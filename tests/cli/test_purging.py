"""Deleted text is searched for in the database's own files, so any table that keeps it is found."""

import json
import random
import re
import shutil
import signal
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from newsweave.cli.upkeep import compact_store
from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.events.topic import RawMessage
from newsweave.runtime.jobs import Job, JobKind, Kind, enqueue
from newsweave.runtime.worker import Worker
from newsweave.storage.database import DATABASE_FILE
from newsweave.storage.tables import all_tables
from newsweave.storage.tables.ranking import reader_log
from tests.support.ferry import ARREST, FIRE, RESCUE
from tests.support.llm import ScriptedLlm
from tests.support.processes import Server

SECRET = FIRE | {
    "title": "Zanzibarite blaze on the ferry Aurora off Skarvik",
    "body": f"{FIRE['body']} Quillfeather Obadiah, the engineer, started the Zanzibarite blaze.",
    "url": "https://news.example/xylocarp",
}
READER = "wilhelmina@example.org"
WORDS = ["zanzibar", "quillfeather", "obadiah", "xylocarp", "wilhelmina", "numismat", "vexillolog"]


def found_in(folder):
    data = b"".join(each.read_bytes().lower() for each in folder.rglob("*") if each.is_file())
    return [word for word in WORDS if word.encode() in data]


def use(system):
    click = {"type": "click", "reader_id": READER, "article_id": "rescue"}
    with system.context.database.transaction() as tx:
        messages = [[SECRET, {"id": "empty"}], SECRET | {"version": "soon"}]
        tx.emit(ARTICLES_IN, [RawMessage(text=json.dumps(each)) for each in messages])
        tx.emit(ARTICLES_IN, [RawMessage(text=json.dumps(SECRET)[:-9])])
        tx.emit(INTERACTIONS_IN, [RawMessage(text=json.dumps([click, click | {"type": "like"}]))])
    system.publish(RESCUE, ARREST)
    system.http.put(f"/v1/readers/{READER}/interests", json={"interests": ["numismatics"]})
    system.http.put(f"/v1/readers/{READER}/mutes", json={"themes": ["vexillology"]})
    story_id = system.feed("another")[0]["narrative"]["story_id"]
    system.http.put(f"/v1/readers/{READER}/follows/{story_id}")
    system.click("another", "fire")
    system.feed(READER)
    system.settle()


def delete(system):
    system.http.delete("/v1/articles/fire")
    system.http.delete(f"/v1/readers/{READER}")


@pytest.mark.parametrize("how", ["running", "stopped"])
def test_withdrawn_and_erased_text_leaves_a_data_folder(system, how):
    use(system)
    assert found_in(folder := system.context.settings.data_dir) == WORDS
    delete(system)
    if how == "running":
        system.embedded.purger.step()
    else:
        system.settle()
        system.embedded.stop()
    assert found_in(folder) == []
    [letter] = system.get("/v1/dead-letters")["items"]
    assert json.loads(letter["payload"]) == [{"id": "empty"}]


def test_the_rows_that_split_pages_left_behind_go_with_the_next_rewrite(system):
    def left():
        system.http.delete("/v1/readers/anyone")
        system.settle()
        system.embedded.purger.step()
        return re.findall(rb"gone-\d+", (system.context.settings.data_dir / DATABASE_FILE).read_bytes())

    chance = random.Random(0)
    names = [f"{number:04}-{'kept' if number % 3 else 'gone'}-{number}" for number in range(3_000)]
    rows = [
        {"reader_id": name, "request_id": "", "time": 0, "article_ids": ["a"] * chance.randrange(size)}
        for size in (20, 200)
        for name in chance.sample(names, len(names))
    ]
    with system.context.database.transaction() as tx:
        tx.upsert(reader_log, rows[: len(names)])
        tx.upsert(reader_log, rows[len(names) :])
        tx.execute(reader_log.delete().where(reader_log.c.reader_id.contains("gone")))
    assert 0 < len(left()) < 100
    system.clock.now += 60
    assert left() == []


def test_withdrawn_and_erased_text_leaves_postgresqls_tables_and_then_its_files(
    embedded_postgresql, system, postgresql_url
):
    database = system.context.database

    def files():
        with database.exclusively() as connection:
            connection.execute(text("CHECKPOINT"))
            where = "current_setting('data_directory') || '/base/' || oid"
            query = f"SELECT {where} FROM pg_database WHERE datname = current_database()"
            return found_in(Path(connection.scalar(text(query))))

    use(system)
    with database.exclusively() as connection:
        connection.execute(text("ANALYZE"))
    assert files() == WORDS
    delete(system)
    system.settle()
    with database.transaction() as tx:
        system.embedded.runner.trim(tx)  # As the relay does.
        rows = str([tx.rows(table.select()) for table in all_tables()]).lower()
    assert [word for word in WORDS if word in rows] == []
    compact_store(Settings(database_url=postgresql_url))
    assert files() == []


def titles_in_a_copy(folder, tmp_path):
    copy = shutil.copy(folder / DATABASE_FILE, tmp_path / "copy.db")
    with closing(sqlite3.connect(copy)) as database:
        return [json.loads(each)["title"] for (each,) in database.execute("SELECT document FROM articles")]


def test_a_stop_during_an_llm_job_leaves_everything_in_the_one_file(system, tmp_path):
    folder, database = system.context.settings.data_dir, system.context.database
    began, may_end, ended = threading.Event(), threading.Event(), []

    def slow_job(tx, job, llm):
        tx.rows(reader_log.select())
        began.set()
        may_end.wait()

    def work():
        with pytest.raises(Unavailable, match="stopping") as refusal:
            Worker(database, [JobKind(Kind.PROFILE, slow_job)], lambda: ScriptedLlm(""), 100).step()
        ended.append(refusal)

    with database.transaction() as tx:
        enqueue(tx, [Job(Kind.PROFILE, "ana")])
    (worker := threading.Thread(target=work, daemon=True)).start()
    began.wait()
    system.publish(FIRE)
    system.embedded.stop()
    assert titles_in_a_copy(folder, tmp_path) == [FIRE["title"]]
    may_end.set()
    worker.join()
    assert ended
    assert (folder / f"{DATABASE_FILE}-wal").stat().st_size == 0


def test_sigterm_leaves_everything_in_the_one_file_while_another_connection_is_open(tmp_path):
    with Server(tmp_path, llm_enabled=False) as server:
        server.publish(FIRE)
        with closing(sqlite3.connect(tmp_path / "data" / DATABASE_FILE)) as other:
            other.execute("SELECT count(*) FROM articles").fetchall()
            server.process.send_signal(signal.SIGTERM)
            assert server.process.wait() == 0
            assert titles_in_a_copy(tmp_path / "data", tmp_path) == [FIRE["title"]]
