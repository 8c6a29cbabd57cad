import json

import httpx2

from newsweave.cli.gateway import write_gateway_config
from newsweave.cli.services import RELAY, SERVICES
from newsweave.config.settings import Settings
from scripts.processes import Process, spare_port
from tests.support.servers import tool


def listen(server, last_id, until_revision):
    """The revisions heard, and the last event id."""
    revisions, headers = [], {"Last-Event-ID": last_id}
    with server.http.stream("GET", "/v1/readers/listener/stream", headers=headers) as stream:
        for line in stream.iter_lines():
            if line.startswith("id: "):
                last_id = line[4:]
            elif line.startswith("data: "):
                revisions.append(json.loads(line[6:])["data"]["revision"])
            elif not line and until_revision in revisions:
                return revisions, last_id
    raise AssertionError("the stream ended")


def test_a_client_cut_off_across_a_restart_misses_nothing(server):
    def publish(tonnes):
        server.publish({"id": "olives", "title": f"Olive harvest reaches {tonnes} tonnes"})

    publish(1)
    server.http.put("/v1/readers/listener/interests", json={"interests": ["olive harvest"]})
    server.settle()
    assert server.feed_ids("listener", 1) == ["olives"]
    first, last_id = listen(server, "0", 1)
    publish(2)
    server.restart()
    publish(3)
    assert first + listen(server, last_id, 3)[0] == [1, 2, 3]


def test_the_gateway_passes_on_a_streams_request_not_to_be_buffered(server, tmp_path):
    port, upstream = spare_port(), server.url.removeprefix("http://")
    unused = Settings(database_url=f"postgresql://127.0.0.1:{spare_port()}/news")
    upstreams = [f"{name}={upstream}" for name in (*SERVICES, RELAY)]
    write_gateway_config(unused, f"127.0.0.1:{port}", upstreams, tmp_path)
    with (
        Process([tool("nginx"), "-e", "stderr", "-c", tmp_path / "nginx.conf"], port, tmp_path / "log"),
        httpx2.stream("GET", f"http://127.0.0.1:{port}/v1/readers/ada/stream", timeout=60) as stream,
    ):
        assert stream.headers["X-Accel-Buffering"] == "no"
        assert "connected" in next(stream.iter_text())
