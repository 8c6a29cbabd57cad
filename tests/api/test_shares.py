"""One caller must not harm the others."""

import asyncio
import json

import pytest

from newsweave.api.overload import Senders
from newsweave.api.turns import Lane, Turns
from tests.api.test_access import SCOPES, key, locked, token  # noqa: F401
from tests.support.system import eventually

KEYS = [f"{owner}:{scope}:{owner}-0123456789abcdef" for owner, scope in SCOPES.items()]


def status_without_reading(system, method, path, headers):
    async def receive():
        pytest.fail("the body was read")

    async def send(message):
        sent.append(message)

    sent, headers = [], {"host": "127.0.0.1", "content-type": "application/json"} | headers
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "method": method, "path": path, "raw_path": path.encode(), "query_string": b""}
    asyncio.run(system.embedded.app(scope | {"headers": encoded}, receive, send))
    return sent[0]["status"]


def test_a_stranger_and_an_oversized_body_are_refused_before_any_of_it_is_read(locked):  # noqa: F811
    ada, large = token(locked, "ada"), {"content-length": str(2**21)}
    for method, path, headers, status in [
        ("PUT", "/v1/readers/ada/mutes", {}, 401),
        ("POST", "/v1/rank", key("stranger"), 401),
        ("POST", "/v1/articles", {}, 401),
        ("POST", "/v1/articles", ada, 403),
        ("POST", "/v1/events", key("wire"), 403),
        ("PUT", "/v1/readers/ada/mutes", ada | large, 413),
        ("POST", "/v1/rank", ada | large, 413),
        ("POST", "/v1/events", ada | large, 413),
        ("POST", "/v1/subscriptions", key("wire") | large, 413),
    ]:
        assert status_without_reading(locked, method, path, headers) == status, path


def test_a_body_of_countless_values_is_refused_unparsed_and_the_largest_valid_ones_are_not(system):
    reply = system.http.put("/v1/readers/ada/mutes", json=dict.fromkeys(range(5_000), 0))
    assert (reply.status_code, reply.json()["detail"]) == (413, "body: more than 1000 values")
    phrases = [f"{n:é>200}" for n in range(100)]
    body = {"content": json.dumps({"themes": phrases, "sources": phrases})}
    assert system.http.put(
        "/v1/readers/ada/mutes", **body, headers={"content-type": "application/json"}
    ).is_success
    ids = [f"{n:0>512}" for n in range(1_000)]
    assert system.http.post("/v1/rank", json={"reader_id": "ada", "article_ids": ids}).is_success


def test_a_tokens_long_lists_and_long_interests_use_up_its_own_allowance(locked):  # noqa: F811
    def statuses(reader, method, path, body, count):
        headers = token(locked, reader)
        return [
            locked.http.request(method, path, json=body, headers=headers).status_code for _ in range(count)
        ]

    click = {"type": "click", "reader_id": "ada", "article_ids": list(range(1_000))}
    assert statuses("ada", "POST", "/v1/events", [click] * 3, 1) == [413]
    assert statuses("ada", "POST", "/v1/events", [click] * 2, 4) == [202, 202, 202, 429]
    interests = {"interests": [f"{n:x>200}" for n in range(20)]}
    assert statuses("bo", "PUT", "/v1/readers/bo/interests", interests, 16) == [202] * 15 + [429]
    assert statuses("cy", "GET", "/v1/readers/cy/feed", None, 1) == [200]


def test_interests_are_encoded_by_their_request_and_not_in_front_of_others_clicks(system, monkeypatch):
    system.embedded.runner.stop()
    system.http.put("/v1/readers/ada/interests", json={"interests": ["sailing", "tax law"]})
    monkeypatch.setattr(system.context.encoder, "encode", lambda _: pytest.fail("encoded again"))
    system.context.stopping.clear()
    system.embedded.runner.start()
    system.settle()
    assert system.get("/v1/readers/ada/export")["tables"]["interests"][0]["phrases"] == ["sailing", "tax law"]


def test_a_full_backlog_refuses_only_the_sender_that_filled_it_and_never_a_withdrawal(start_system):
    system = start_system(api_keys=KEYS, max_backlog_events=20)
    system.embedded.runner.stop()

    def post(owner, *articles, **options):
        return system.http.post("/v1/articles", json=articles, headers=key(owner), params=options).status_code

    assert post("rival", {"id": "1", "title": "Nineteen dead"}) == 202
    archive = [{"id": str(n), "title": "Old news"} for n in range(30)]
    assert post("wire", *archive, bulk=True) == 202
    eventually(lambda: post("wire", archive[0], bulk=True) == 429)
    assert post("rival", {"id": "1", "title": "Nine dead"}) == 202
    assert post("wire", {"id": "today", "title": "Harbour reopens"}) == 202
    assert post("wire", {"id": "1", "status": "canceled"}, bulk=True) == 202


def test_what_has_been_handled_no_longer_counts_against_its_sender():
    senders = Senders()
    for sender, count in (("early", 100), ("late", 5), ("early", 1)):
        senders.add(sender, count, now=0)
    assert senders.waiting(0, now=1) == {"early": 101, "late": 5}
    assert senders.waiting(6, now=60) == {"early": 1, "late": 5}


@pytest.mark.parametrize(
    ("lane", "callers", "running"),
    [
        (Lane(2), "aaab", "aab"),
        (Lane(1, always=False), "aaa", "aaa"),
        (Lane(1, always=False), "baaa", "ba"),
        (Lane(1, lease=0.001), "aaa", "aaa"),
    ],
)
def test_a_callers_requests_wait_for_each_other_and_for_no_other_callers(lane, callers, running):
    async def run():
        turns, started, done = Turns(), [], asyncio.Event()

        async def request(caller):
            async with turns.turn(caller, lane):
                started.append(caller)
                await done.wait()

        requests = asyncio.gather(*map(request, callers))
        for _ in range(10):
            await asyncio.sleep(0.002)
        assert "".join(started) == running
        done.set()
        await requests
        assert len(started) == len(callers)

    asyncio.run(run())


@pytest.mark.parametrize(("grace", "rests"), [(0, True), (10**9, False)])
def test_a_caller_that_has_used_its_share_of_the_time_rests_and_no_other_does(grace, rests):
    async def run():
        turns, lane = Turns(), Lane(1, rest=10**6, grace=grace)

        async def request(caller):
            async with turns.turn(caller, lane):
                await asyncio.sleep(0.001)

        await request("other")
        await request("busy")
        again = asyncio.create_task(request("busy"))
        for newcomer in "abc":
            await request(newcomer)
        assert again.done() != rests

    asyncio.run(run())
