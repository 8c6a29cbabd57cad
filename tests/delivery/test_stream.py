import json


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
