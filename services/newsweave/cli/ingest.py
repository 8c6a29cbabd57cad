"""Where `newsweave ingest` sends what it has read."""

import sys
from collections.abc import Callable, Sequence

import httpx2

from newsweave.config.errors import SetupError
from newsweave.schemas.article import Article
from newsweave.schemas.intake import Receipt


def _json_lines(articles: Sequence[Article]) -> bytes:
    return "".join(f"{article.model_dump_json()}\n" for article in articles).encode()


def print_articles(articles: Sequence[Article]) -> Receipt:
    sys.stdout.buffer.write(_json_lines(articles))
    return Receipt(accepted=len(articles))


def poster(url: str, api_key: str | None) -> Callable[[Sequence[Article]], Receipt]:
    headers = {"Content-Type": "application/jsonl"} | (
        {"Authorization": f"Bearer {api_key}"} if api_key else {}
    )
    client = httpx2.Client(headers=headers, timeout=60)

    def post(articles: Sequence[Article]) -> Receipt:
        try:
            reply = client.post(f"{url.rstrip('/')}/v1/articles", content=_json_lines(articles))
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise SetupError(
                f"Cannot reach {url} ({error}). Start it with `newsweave up`, or give --url."
            ) from None
        if reply.status_code != 202:
            raise SetupError(f"{url} answered {reply.status_code}: {reply.text[:500]}")
        return Receipt.model_validate_json(reply.content)

    return post
