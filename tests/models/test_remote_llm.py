import json

import pytest

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.models.llm import load_llm
from tests.support.processes import free_port, stub_server

HELLO = [{"role": "user", "content": "Hello"}]


def chat(status, reply, seen=None):
    def answer(request, body):
        if seen is not None:
            seen.update(path=request.path, headers=str(request.headers), body=json.loads(body))
        return status, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    with stub_server(answer) as url:
        return load_llm(Settings(llm_url=url, llm_model="writer")).chat(HELLO, 20)


def test_one_setting_points_at_a_server_which_never_sees_the_hub_token(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    seen = {}
    choice = {"index": 0, "finish_reason": "length", "message": {"role": "assistant", "content": "One.\nTw"}}
    reply = chat(200, {"model": "served", "choices": [choice]}, seen)
    assert (reply.lines, reply.model) == (["One."], "served")
    assert (seen["path"], seen["body"]["model"], seen["body"]["messages"]) == (
        "/v1/chat/completions",
        "writer",
        HELLO,
    )
    assert "hf_private" not in seen["headers"]


@pytest.mark.parametrize(
    ("status", "error"), [(422, ValueError), (200, ValueError), (424, Unavailable), (429, Unavailable)]
)
def test_a_bad_request_is_told_from_an_outage(status, error):
    with pytest.raises(error):
        chat(status, {"error": "No"})


def test_a_server_that_is_down_is_an_outage():
    with pytest.raises(Unavailable):
        load_llm(Settings(llm_url=f"http://127.0.0.1:{free_port()}")).chat(HELLO, 20)
