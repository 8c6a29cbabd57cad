"""A client for TGI, vLLM, llama.cpp, Ollama and any other chat-completions server.

No error repeats the server's own words, since they may quote the prompt.
"""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx2
from pydantic import BaseModel, Field, ValidationError

from newsweave.api.outbound import Answer, FetchFailed, fetch
from newsweave.config.settings import Settings
from newsweave.models.llm import LlmDown, Message, PromptRefused, Reply, without_reasoning

MAX_BYTES = 2**22
# After so many useless answers in a row, the fault is the server's and not the prompts'.
MOST_FAULTS = 3
UNNAMED = "unnamed model at llm_url"
_BAD_REQUEST = {400, 413, 422}
_TOO_LONG = re.compile(rb"context|too long|too large|max_new_tokens", re.IGNORECASE)
_HINTS = {
    401: "Check llm_api_key",
    403: "Check llm_api_key",
    404: "Check llm_url and llm_model",
}
# Reasoning is switched off by the chat template in vLLM and llama.cpp, and by the effort in Ollama and
# hosted APIs. A server that refuses one of these fields names it.
_OPTIONS = {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_FINISHED = {"", "stop", "eos_token", "stop_sequence", "eos", "end_turn"}


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0)
    completion_tokens: int | None = Field(None, ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Usage | None = None


class _Model(BaseModel):
    id: str
    parent: str | None = None  # vLLM lists adapters too.


class _Models(BaseModel):
    data: list[_Model]


def api_root(url: str) -> httpx2.URL:
    """Takes a server's address, its API's root such as /v1 or /v1beta/openai, or the route itself."""
    given = httpx2.URL(url)
    path = given.path.rstrip("/")
    if path.endswith("/chat/completions"):
        return given.copy_with(path=path.removesuffix("/chat/completions") or "/")
    return given.copy_with(path=path if re.search(r"/v\d\w*(/openai)?$", path) else f"{path}/v1")


class RemoteLlm:
    """For any number of threads."""

    def __init__(self, settings: Settings) -> None:
        self._root = api_root(str(settings.llm_url))
        self._timeout = settings.llm_timeout_seconds
        self._headers = {"Content-Type": "application/json"}
        if settings.llm_api_key:
            self._headers["Authorization"] = f"Bearer {settings.llm_api_key.get_secret_value()}"
        self._default = settings.llm_model
        self._chosen = settings.llm_model if "llm_model" in settings.model_fields_set else None
        self._listed: list[str] | None = None
        self._refused_fields: frozenset[str] = frozenset()
        self._faults = 0

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        try:
            reply = self._complete(messages, max_tokens)
        except PromptRefused as error:
            self._count_fault(str(error))
            raise
        except LlmDown:
            self._listed = None  # It may come back with another model.
            raise
        if reply.text.strip():
            self._faults = 0
        else:
            self._count_fault("The LLM server's replies are empty, or hold only reasoning")
        return reply

    def _count_fault(self, problem: str) -> None:
        self._faults += 1
        if self._faults > MOST_FAULTS:
            raise LlmDown(problem) from None

    def _complete(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        name = self._chosen or self._served_model()
        asked = name or self._default
        answer = self._post({"model": asked, "messages": list(messages)}, max_tokens)
        if not answer.response.is_success:
            raise _failure(answer)
        try:
            completion = _Completion.model_validate_json(answer.body)
        except ValidationError:
            raise LlmDown("The LLM server's answer is not a chat completion. See its log") from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        # Some servers repeat whatever name they were sent.
        named = completion.model if completion.model != asked else None
        return Reply(
            without_reasoning(choice.message.text),
            named or name or UNNAMED,
            cut_off=(choice.finish_reason or "").lower() not in _FINISHED,
            prompt_tokens=usage.prompt_tokens or 0,
            reply_tokens=usage.completion_tokens or 0,
        )

    def _served_model(self) -> str | None:
        """The server's own model, for an operator who named none."""
        if (listed := self._listed) is None:
            listed = []
            with suppress(LlmDown, ValidationError):
                models = _Models.model_validate_json(self._request("models").body).data
                listed = [model.id for model in models if model.parent in (None, model.id)]
            self._listed = listed
        return listed[0] if len(listed) == 1 else self._default if self._default in listed else None

    def _post(self, request: dict[str, Any], max_tokens: int) -> Answer:
        """Asks again without the fields that the server refuses, and remembers them if that helps."""
        refused = self._refused_fields
        while True:
            limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
            options = {field: value for field, value in _OPTIONS.items() if field not in refused}
            answer = self._request("chat/completions", request | options | {limit: max_tokens})
            if answer.response.is_success:
                self._refused_fields = refused
            named = {field for field in options if field.encode() in answer.body}
            if b"max_completion_tokens" in answer.body and not _TOO_LONG.search(answer.body):
                named.add("max_tokens")
            if answer.response.status_code not in _BAD_REQUEST or named <= refused:
                return answer
            refused |= named

    def _request(self, route: str, body: dict[str, Any] | None = None) -> Answer:
        try:
            return fetch(
                str(self._root.copy_with(path=f"{self._root.path.rstrip('/')}/{route}")),
                self._headers,
                allow_private=True,
                seconds=self._timeout,
                max_bytes=MAX_BYTES,
                post=json.dumps(body).encode() if body else None,
                any_body=True,
            )
        except FetchFailed as error:
            problem = f"The LLM server failed ({str(error).partition(':')[0]})"
            raise LlmDown(problem, was_asked=not isinstance(error.__context__, httpx2.ConnectError)) from None


def _failure(answer: Answer) -> Exception:
    status = answer.response.status_code
    problem = f"The LLM server answered {status}"
    if status not in _BAD_REQUEST:
        return LlmDown(f"{problem}. {_HINTS.get(status, 'See its log')}", answer.retry_after(time.time()))
    if status == 413 or _TOO_LONG.search(answer.body):
        return PromptRefused(f"{problem}. The prompt and its reply do not fit the model's context")
    return PromptRefused(f"{problem}. Check llm_model, and see the server's log")
