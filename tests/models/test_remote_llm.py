import json
import os
import time
import traceback
from contextlib import suppress
from pathlib import Path

import pytest
from huggingface_hub import constants

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.models.download import model_folder
from newsweave.models.llm import load_llm
from newsweave.models.remote_llm import MOST_FAULTS, UNNAMED, api_root
from scripts.processes import Process, spare_port
from tests.support.processes import COMMAND, stub_server

HELLO = [{"role": "user", "content": "Hello"}]


def completion(content, finish="stop"):
    return {"choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": content}}]}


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
        (400, {"error": {"message": "exceeds the available context size"}}, ValueError),
        (401, {"error": {"message": "Incorrect API key"}}, Unavailable),
        (404, {"error": {"message": "The model does not exist"}}, Unavailable),
        (200, {"error": "No"}, Unavailable),
        (200, {"choices": []}, Unavailable),
        (200, {"choices": [{"message": {"content": 7}}]}, Unavailable),
    ],
)
def test_a_bad_request_is_told_from_an_outage_and_neither_quotes_the_server(status, reply, error):
    with pytest.raises(error) as raised:
        chat(status, reply | {"detail": "an embargoed sentence"})
    assert "embargoed" not in "".join(traceback.format_exception(raised.value, limit=0))


@pytest.mark.parametrize(
    ("given", "root"),
    [
        ("", "/v1"),
        ("/v1/", "/v1"),
        ("/llm", "/llm/v1"),
        ("/api/v1", "/api/v1"),
        ("/v1/chat/completions", "/v1"),
        ("/v1beta/openai/", "/v1beta/openai"),
        ("/deployments/writer/chat/completions?api-version=1", "/deployments/writer?api-version=1"),
    ],
)
def test_the_url_may_name_the_server_its_api_or_the_route(given, root):
    assert str(api_root(f"http://llm.example{given}")) == f"http://llm.example{root}"


@pytest.mark.parametrize(
    ("content", "finish", "text", "cut_off"),
    [
        ("<think>\nLet me see.\n</think>\n\nNews.", "stop", "News.", False),
        ("Let me see.</think>News.", "stop", "News.", False),
        ("<think>Let me", "length", "", True),
        (None, "length", "", True),
        ("Half of", "content_filter", "Half of", True),
        ("News.", "eos_token", "News.", False),
        ([{"type": "thinking", "thinking": []}, {"type": "text", "text": "News."}], "stop", "News.", False),
    ],
)
def test_only_the_answer_is_kept_and_a_cut_is_reported(content, finish, text, cut_off):
    reply = chat(200, completion(content, finish))
    assert (reply.text, reply.cut_off) == (text, cut_off)


@pytest.mark.parametrize(("status", "reply"), [(400, {"error": "No"}), (200, completion(""))])
def test_a_server_that_is_useless_for_every_prompt_is_an_outage(status, reply):
    with stub_server(lambda *_: (status, {}, json.dumps(reply).encode())) as url:
        llm = load_llm(Settings(llm_url=url, llm_model="writer"))
        for _ in range(MOST_FAULTS):
            with suppress(ValueError):
                llm.chat(HELLO, 20)
        with pytest.raises(Unavailable):
            llm.chat(HELLO, 20)


def test_fields_that_a_hosted_api_refuses_are_left_out_from_then_on():
    refusals = {
        "chat_template_kwargs": "Unknown parameter: 'chat_template_kwargs'.",
        "max_tokens": "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        "temperature": "'temperature' does not support 0 with this model.",
    }
    sent = []

    def answer(_, body):
        sent.append(json.loads(body))
        problem = next((text for field, text in refusals.items() if field in sent[-1]), None)
        return 400 if problem else 200, {}, json.dumps(problem or completion("News.")).encode()

    with stub_server(answer) as url:
        llm = load_llm(Settings(llm_url=url, llm_model="writer"))
        assert [llm.chat(HELLO, 20).text for _ in range(2)] == ["News."] * 2
    assert len(sent) == len(refusals) + 2
    assert (sent[-1]["max_completion_tokens"], sent[-1]["reasoning_effort"]) == (20, "none")


@pytest.mark.parametrize(
    ("listed", "named"),
    [
        ([{"id": "big"}], "big"),
        ([{"id": "big", "parent": None}, {"id": "adapter", "parent": "big"}], "big"),
        ([{"id": "big"}, {"id": "bigger"}], UNNAMED),
        (None, UNNAMED),
    ],
)
def test_with_no_model_set_the_reply_never_names_the_default(listed, named):
    def echo(request, body):
        if request.path == "/v1/models":
            return 200 if listed else 404, {}, json.dumps({"data": listed}).encode()
        return 200, {}, json.dumps(completion("News.") | {"model": json.loads(body)["model"]}).encode()

    with stub_server(echo) as url:
        assert load_llm(Settings(llm_url=url)).chat(HELLO, 20).model == named


def test_the_hubs_offline_mode_does_not_concern_the_server(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert chat(200, completion("News.")).text == "News."


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_dripping_reply_is_given_up_at_the_timeout(start):
    def drip(request, _):
        request.wfile.write(start)
        with suppress(OSError):
            while True:
                request.wfile.write(b" ")
                time.sleep(0.02)
        return 200, {}, b""

    with stub_server(drip) as url, pytest.raises(Unavailable, match="no complete answer"):
        load_llm(Settings(llm_url=url, llm_model="writer", llm_timeout_seconds=0.3)).chat(HELLO, 20)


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
