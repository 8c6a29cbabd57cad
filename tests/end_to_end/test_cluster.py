"""Separate processes on real Kafka and PostgreSQL, started as the production manifests start them."""

import json
import signal
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from benchmarks.cluster.faults import FlakyLlm, Saboteur
from benchmarks.cluster.outcome import embedded_outcome
from benchmarks.cluster.publisher import SECRET, Publisher
from benchmarks.cluster.runs import fault_run, fault_settings
from benchmarks.cluster.workload import make_workload
from scripts.stack import Launch, Stack, addresses
from tests.support.manifests import launches, render
from tests.support.processes import newsweave
from tests.support.servers import KAFKA_LOGIN, installed
from tests.support.system import SAMPLE_ARTICLES

SEED = 1
FAULTS = [
    "kill relay",
    "kill ingest",
    "kill profiles",
    "kill relations",
    "restart the brokers",
    "recreate a topic",
    "restart the database",
    "LLM outage",
    "add and drain a replica",
]


@pytest.fixture(scope="module")
def llm():
    with FlakyLlm() as server:
        yield server


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres, kafka, certificates, llm):
    """Addresses, folders, secrets and the session's length are the test's own. It has no Qdrant server."""
    deployed = {
        name: Launch(each.arguments, each.variables | {"HF_HOME": HF_HOME})
        for name, each in launches(render("production")).items()
        if name != "gateway"
    }
    secured = {
        "kafka_servers": kafka.addresses["SASL_SSL"],
        "kafka_ca_file": certificates / "ca.pem",
        "kafka_tls": True,
    }
    settings = addresses(postgres, kafka) | secured | KAFKA_LOGIN | fault_settings(llm) | {"qdrant_url": ""}
    with installed(), Stack(tmp_path_factory.mktemp("cluster"), settings, deployed) as running:
        yield running


@pytest.fixture(scope="module")
def report(stack, postgres, kafka, llm):
    workload = make_workload(SAMPLE_ARTICLES, 5_000, SEED)
    reference = embedded_outcome(stack.folder, workload.sends)
    return fault_run(stack, Saboteur(stack, postgres, [kafka], llm, SEED), FAULTS, workload, reference, SEED)


@pytest.fixture
def api(stack, report):
    return Publisher(stack.url)


def test_faults_lose_nothing_and_count_nothing_twice(report):
    assert set(report["discrepancies"].values()) == {0}, json.dumps(report)
    assert report["repeats"] and report["malformed"] and report["dead letters"]
    assert report["events that Kafka lost unread"] and report["withdrawals"]


def test_the_gateway_gives_each_route_to_its_owner(api):
    [card] = api.get("/v1/readers/a%2Fb/feed", limit=1)["items"]
    article = f"/v1/articles/{card['article']['id']}"
    assert api.get(article)["story_id"] == api.get(f"{article}/related")["story_id"] == card["story_id"]
    assert api.get(f"/v1/narratives/{card['narrative']['id']}")["id"] == card["narrative"]["id"]
    assert api.get("/v1/readers/reader-0/profile")["clicks"]
    assert {"/v1/rank", "/v1/events", "/v1/status"} <= api.get("/openapi.json")["paths"].keys()
    with api.http.stream("GET", "/v1/readers/reader-0/stream") as stream:
        assert "connected" in next(stream.iter_text())
        assert stream.headers["X-Accel-Buffering"] == "no"
    asked = [("GET", "/"), ("GET", "/metrics"), ("GET", "/absent"), ("PATCH", "/v1/rank")]
    assert [api.http.request(*each).status_code for each in asked] == [200, 404, 404, 405]
    assert api.http.get("/v1/status", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_dead_letters_can_be_listed_and_redriven_and_are_logged_with_event_ids(api, stack):
    def listed():
        done = newsweave("dead-letters", "list", url=stack.url, api_key=SECRET)
        return [json.loads(line) for line in done.stdout.splitlines()]

    before = listed()
    assert (
        newsweave("dead-letters", "redrive", before[0]["id"], url=stack.url, api_key=SECRET).stdout
        == "Redriven: 1\n"
    )
    api.settle()
    after = listed()
    assert (after[:-1], after[-1]["payload"]) == (before[1:], before[0]["payload"])
    logged = [json.loads(line) for each in stack.processes for line in each.log.read_text().splitlines()]
    assert any(each.get("event_id", "").startswith("interactions.in/") for each in logged)


def test_only_the_services_that_need_a_model_load_one(api, stack):
    for name in ("relay", "ingest", "themes", "relations", "delivery"):
        assert "libtorch" not in Path(f"/proc/{stack.replicas[name][0].pid}/maps").read_text(), name


def test_a_replica_drains_on_sigterm_and_its_routes_then_ask_for_a_retry(api, stack):
    assert stack.replicas["delivery"][0].stop(signal.SIGTERM) == 0
    reply = api.http.get("/")
    assert (reply.status_code, reply.headers["Retry-After"], reply.json()["status"]) == (503, "1", 503)
