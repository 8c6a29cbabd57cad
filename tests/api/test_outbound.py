"""The resolver and the network are both stubs here: nothing connects anywhere."""

import asyncio
import gzip

import httpx2
import pytest

from newsweave.api import outbound
from newsweave.api.outbound import FetchFailed, fetch

PUBLIC = "93.184.215.14"


@pytest.fixture
def network(monkeypatch):
    class Network:
        def __init__(self):
            self.names = {"news.example": [PUBLIC]}
            self.sent = []
            self.answer = lambda: httpx2.Response(200, content=b"news")

    network = Network()

    async def send(transport, request):
        network.sent.append(request)
        return network.answer()

    monkeypatch.setattr(outbound, "resolve", lambda host: network.names[host])
    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", send)
    return network


def get(seconds=60):
    return fetch("https://news.example/feed", {}, allow_private=False, seconds=seconds, max_bytes=1_000)


def test_the_request_goes_to_the_address_that_was_checked(network):
    assert get().body == b"news"
    [request] = network.sent
    assert (request.url.host, request.headers["host"]) == (PUBLIC, "news.example")
    assert request.extensions["sni_hostname"] == "news.example"


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.7",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.9",
        "::1",
        "fd00::1",
        "::ffff:10.1.2.3",
        "64:ff9b::a01:203",
        "2002:a01:203::",
    ],
)
def test_a_name_with_any_private_address_is_refused(network, address):
    network.names["news.example"].append(address)
    with pytest.raises(FetchFailed, match="private"):
        get()
    assert network.sent == []


def test_a_redirect_to_a_private_address_is_refused(network):
    network.names["inside.example"] = ["192.168.0.2"]
    network.answer = lambda: httpx2.Response(302, headers={"Location": "http://inside.example/"})
    with pytest.raises(FetchFailed, match="private"):
        get()
    assert len(network.sent) == 1


def test_a_subscription_through_the_api_is_guarded_by_default(network, system):
    from tests.ingest.test_subscriptions import poll_after

    network.names["news.example"] = ["10.1.2.3"]
    system.http.post("/v1/subscriptions", json={"url": "https://news.example/feed"})
    assert "private" in poll_after(system, 0)["error"]
    assert network.sent == []


async def endless(chunk, pause=0):
    while True:
        yield chunk
        await asyncio.sleep(pause)


@pytest.mark.parametrize(
    ("status", "headers", "chunk", "cause"),
    [
        (200, {}, b"x" * 100, "larger than"),
        (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**22)), "larger than"),
        (302, {"Location": "/feed"}, b"x" * 100, "redirects"),
    ],
    ids=["plain", "compressed", "redirect"],
)
def test_an_endless_body_is_refused(network, status, headers, chunk, cause):
    network.answer = lambda: httpx2.Response(status, headers=headers, content=endless(chunk))
    with pytest.raises(FetchFailed, match=cause):
        get()


def test_a_trickle_runs_out_of_time(network):
    network.answer = lambda: httpx2.Response(200, content=endless(b"x", 0.01))
    with pytest.raises(FetchFailed, match="no complete answer"):
        get(seconds=0.1)
