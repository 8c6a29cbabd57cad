"""Where `newsweave ingest` sends what it has read."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from newsweave.cli.remote import call
from newsweave.ingest.replays import Origin
from newsweave.schemas.intake import Receipt


def _json_lines(items: Sequence[BaseModel]) -> bytes:
    return "".join(f"{item.model_dump_json()}\n" for item in items).encode()


def print_items(items: Sequence[BaseModel], *_: object) -> Receipt:
    sys.stdout.buffer.write(_json_lines(items))
    return Receipt(accepted=len(items))


@dataclass(frozen=True)
class Client:
    url: str
    api_key: str | None
    bulk: bool

    def send_articles(self, items: Sequence[BaseModel], guids: bool, origin: Origin) -> Receipt:
        options = {"exact": True, "guids": guids, "bulk": self.bulk, "origin": origin.id, "site": origin.site}
        return self._post("/v1/articles", items, {name: value for name, value in options.items() if value})

    def send_interactions(self, items: Sequence[BaseModel]) -> Receipt:
        return self._post("/v1/events", items, {})

    def _post(self, path: str, items: Sequence[BaseModel], options: dict[str, object]) -> Receipt:
        return Receipt(
            **call("POST", self.url, path, self.api_key, content=_json_lines(items), params=options)
        )
