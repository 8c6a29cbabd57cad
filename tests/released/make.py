"""Makes the files beside it, by running the released commit on its fictional sample.

    git worktree add ../released 8bb7d4f && cd ../released
    PYTHONPATH=.:services:shared python PATH/TO/make.py folder      # or: cluster

Each gives the stored data, and what that release's API answered about it.
"""

import asyncio
import json
import lzma
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from sqlite3 import connect
from tempfile import TemporaryDirectory

import httpx2

from newsweave.config.settings import Settings
from newsweave.runtime.kafka.broker import Broker
from scripts.processes import program
from scripts.stack import Stack, addresses, backing_servers
from tests.support.processes import Server, stub_server
from tests.support.system import SAMPLE_ARTICLES, Api, eventually

HERE = Path(__file__).parent


def use(api, webhook_url):
    """Returns the answers to keep, by path."""

    def call(method, path, body=None):
        api.http.request(method, path, json=body).raise_for_status()
        api.settle()

    call("POST", "/v1/webhooks", {"url": webhook_url})
    api.publish(*SAMPLE_ARTICLES, {"id": "versioned", "title": "Tram fares frozen", "version": 3})
    eventually(lambda: api.get("/v1/status")["dead_letters"])
    api.click("ana", "sample-cup-1", "sample-cup-2", "sample-probe-1")
    api.click("erased-reader", "sample-bank-1")
    call("PUT", "/v1/readers/ana/interests", {"interests": ["chess", "glaciers"]})
    call("PUT", "/v1/readers/ana/mutes", {"themes": ["golf"], "sources": ["Tessaly Ledger (fictional)"]})
    call("PUT", "/v1/editorial/pins/sample-snow-1", {"expires_at": "2100-01-01T00:00:00Z"})
    call("PUT", "/v1/editorial/blocks/article/sample-meteor-2")
    call("PUT", "/v1/generation-stops", {"scope": "category", "value": "Sport", "reason": "A test"})
    cards = api.feed("ben", 30)
    api.settle()
    call("PUT", f"/v1/readers/ana/follows/{cards[1]['narrative']['story_id']}")
    call("PUT", f"/v1/narratives/{cards[2]['narrative']['id']}/retraction", {"reason": "Legal"})
    call("DELETE", "/v1/articles/sample-storm-2")
    call("DELETE", "/v1/readers/erased-reader")
    paths = [
        *(f"/v1/readers/ana/{each}" for each in ("profile", "mutes", "follows")),
        *(f"/v1/{each}" for each in ("status", "editorial", "generation-stops", "webhooks", "dead-letters")),
        "/v1/narratives?limit=200",
        f"/v1/narratives/{cards[0]['narrative']['id']}/audit",
    ]
    return {path: api.http.get(path).raise_for_status().json() for path in paths}


def keep(name, data, answers):
    (HERE / f"{name}.xz").write_bytes(lzma.compress(data, preset=9))
    said = json.dumps({"time": time.time(), "answers": answers})
    (HERE / f"{Path(name).stem}.json.xz").write_bytes(lzma.compress(said.encode()))


def folder(webhook_url):
    def llm(_request, body):
        """Refuses the prompts about one article, and quotes them as real servers do."""
        if SAMPLE_ARTICLES[1]["title"].encode() in body:
            return 400, {}, json.dumps({"error": f"Bad input: {SAMPLE_ARTICLES[1]['title']}"}).encode()
        return (
            200,
            {},
            json.dumps({"choices": [{"message": {"content": ""}, "finish_reason": "stop"}]}).encode(),
        )

    with TemporaryDirectory() as name, stub_server(llm) as url:
        with Server(name, llm_url=url, allow_private_urls=True) as server:
            answers = use(server, webhook_url)
            server.process.send_signal(signal.SIGTERM)
            server.process.wait()
        file = Path(name, "data/newsweave.db")
        with closing(connect(file)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        keep("folder.db", file.read_bytes(), answers)


def cluster(webhook_url):
    async def send_partly_faulty_message(broker):
        message = json.dumps([SAMPLE_ARTICLES[1], {"id": "faulty", "title": "Late", "version": "soon"}])
        async with broker.producer() as producer:
            await producer.send_and_wait(broker.named("articles.in"), message.encode())

    with backing_servers() as (logs, postgres, kafka):
        settings = addresses(postgres, kafka) | {"llm_enabled": False, "allow_private_urls": True}
        with Stack(logs, settings) as stack:
            asyncio.run(send_partly_faulty_message(Broker(Settings(**settings))))
            answers = use(Api(httpx2.Client(base_url=stack.url, timeout=60)), webhook_url)
        dump = [program("pg_dump"), "--no-owner", "--no-privileges", settings["database_url"]]
        keep("cluster.sql", subprocess.run(dump, check=True, capture_output=True).stdout, answers)


if __name__ == "__main__":
    with stub_server(lambda _request, _body: (503, {}, b"")) as address:
        {"folder": folder, "cluster": cluster}[sys.argv[1]](address)
