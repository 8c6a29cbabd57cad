"""Where `newsweave ingest` sends what it has read."""

import sys
import time
from collections.abc import Sequence

import httpx2
from pydantic import BaseModel

from newsweave.config.errors import SetupError
from newsweave.schemas.intake import Receipt

PATIENCE_SECONDS = 600
_TRY_LATER = (429, 503)


def _json_lines(items: Sequence[BaseModel]) -> bytes:
    return "".join(f"{item.model_dump_json()}\n" for item in items).encode()


def print_items(items: Sequence[BaseModel], _guids: bool = False) -> Receipt:
    sys.stdout.buffer.write(_json_lines(items))
    return Receipt(accepted=len(items))


class Client:
    def __init__(self, url: str, api_key: str | None, bulk: bool) -> None:
        key = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx2.Client(headers={"Content-Type": "application/jsonl"} | key, timeout=60)
        self._url = url.rstrip("/")
        self._bulk = bulk

    def send_articles(self, items: Sequence[BaseModel], guids: bool) -> Receipt:
        return self._post("/v1/articles", items, {"exact": True, "guids": guids, "bulk": self._bulk})

    def send_interactions(self, items: Sequence[BaseModel]) -> Receipt:
        return self._post("/v1/events", items, {})

    def _post(self, path: str, items: Sequence[BaseModel], options: dict[str, bool]) -> Receipt:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                reply = self._http.post(self._url + path, content=_json_lines(items), params=options)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise SetupError(
                    f"Cannot reach {self._url} ({error}). Start it with `newsweave up`, or give --url."
                ) from None
            if reply.status_code == 202:
                return Receipt.model_validate_json(reply.content)
            pause = reply.headers.get("retry-after", "")
            if (
                reply.status_code not in _TRY_LATER
                or not pause.isdigit()
                or time.monotonic() + int(pause) > deadline
            ):
                raise SetupError(f"{self._url} answered {reply.status_code}: {reply.text[:500]}")
            time.sleep(int(pause))
