import json
import os
from pathlib import Path

import pytest

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.models.download import model_folder
from newsweave.models.llm import load_llm
from scripts.processes import Process, spare_port
from tests.support.processes import COMMAND, stub_server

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
    ("status", "reply", "error"),
    [
        (422, {"error": "Input validation error", "error_type": "validation"}, ValueError),
        (424, {"error": "Request failed during generation", "error_type": "generation"}, Unavailable),
        (429, {"error": "Model is overloaded", "error_type": "overloaded"}, Unavailable),
        (500, {"error": "Incomplete generation", "error_type": "incomplete_generation"}, Unavailable),
        (200, {"error": "No"}, ValueError),
    ],
)
def test_a_bad_request_is_told_from_an_outage(status, reply, error):
    with pytest.raises(error):
        chat(status, reply)


def test_a_reply_that_breaks_off_is_an_outage():
    with stub_server(lambda *_: (200, {}, b'{"choices": [{"mess')) as url, pytest.raises(Unavailable):
        load_llm(Settings(llm_url=url)).chat(HELLO, 20)


def test_a_real_server_answers_and_reports_its_tokens_and_a_cut(tmp_path):
    model, port = model_folder("HuggingFaceTB/SmolLM2-135M-Instruct", "llm_model"), spare_port()
    command = [
        Path(COMMAND).with_name("transformers"),
        "serve",
        model,
        "--host=127.0.0.1",
        f"--port={port}",
        "--dtype=float32",
    ]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1", "OMP_NUM_THREADS": "1"}
    with Process(command, port, tmp_path / "serve.log", env=offline):
        llm = load_llm(Settings(llm_url=f"http://127.0.0.1:{port}", llm_model=model))
        question = [{"role": "user", "content": "What is the capital of France?"}]
        whole, cut = llm.chat(question, 100), llm.chat(question, 3)
    assert ("Paris" in whole.text, whole.cut_off) == (True, False)
    assert (cut.cut_off, cut.reply_tokens, cut.lines) == (True, 3, [])
    assert cut.prompt_tokens > 10


def test_a_server_that_is_down_is_an_outage():
    with pytest.raises(Unavailable):
        load_llm(Settings(llm_url=f"http://127.0.0.1:{spare_port()}")).chat(HELLO, 20)
