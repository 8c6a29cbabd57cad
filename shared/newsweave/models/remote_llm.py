from collections.abc import Sequence
from json import JSONDecodeError

import httpx
import httpx2
from huggingface_hub import InferenceClient
from huggingface_hub.errors import HfHubHTTPError, InferenceTimeoutError

from newsweave.config.errors import Unavailable
from newsweave.config.settings import Settings
from newsweave.models.llm import Message, Reply

# These fault the one request, so sending it again cannot help.
_BAD_REQUEST = {400, 413, 422}


class RemoteLlm:
    """TGI, vLLM, llama.cpp or any other chat-completions server."""

    def __init__(self, settings: Settings) -> None:
        self._name = settings.llm_model
        # Given no key, the client would send the user's Hugging Face token to this server.
        key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else "none"
        self._client = InferenceClient(
            base_url=str(settings.llm_url), api_key=key, timeout=settings.llm_timeout_seconds
        )

    def chat(self, messages: Sequence[Message], max_tokens: int) -> Reply:
        try:
            output = self._client.chat_completion(
                [dict(message) for message in messages],
                model=self._name,
                max_tokens=max_tokens,
                temperature=0,
            )
        except HfHubHTTPError as error:
            problem = (
                f"The LLM server answered {error.response.status_code}: {error.server_message or 'no reason'}"
            )
            raise (ValueError if error.response.status_code in _BAD_REQUEST else Unavailable)(
                problem
            ) from None
        # The hub's client is built on httpx before its version 2, which the Faust extra needs.
        except (InferenceTimeoutError, httpx.HTTPError, httpx2.HTTPError, JSONDecodeError) as error:
            raise Unavailable(f"The LLM server did not answer ({type(error).__name__})") from None
        if not output.choices or not isinstance(text := output.choices[0].message.content, str):
            raise ValueError("The LLM server's reply has no text")
        usage: dict[str, int] = output.usage or {}
        return Reply(
            text,
            output.model or self._name,
            cut_off=output.choices[0].finish_reason == "length",
            prompt_tokens=usage.get("prompt_tokens") or 0,
            reply_tokens=usage.get("completion_tokens") or 0,
        )
