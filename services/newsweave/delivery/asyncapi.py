"""The AsyncAPI document and the input topics' JSON Schemas, generated from the models."""

from importlib.metadata import version
from typing import Any, Literal

from fastapi import APIRouter
from pydantic.json_schema import models_json_schema

from newsweave.config.settings import Settings
from newsweave.events.clients import CLIENT_EVENTS, NarrativeEvent, Resync
from newsweave.events.inputs import ARTICLES_IN, INTERACTIONS_IN
from newsweave.schemas.article import Article
from newsweave.schemas.interaction import Interaction

_MODELS = (Article, Interaction, NarrativeEvent, Resync)


def document(settings: Settings) -> dict[str, Any]:
    _, schemas = models_json_schema(
        [(model, "validation") for model in _MODELS], ref_template="#/components/schemas/{model}"
    )
    kafka = settings.kafka_prefix
    channels: dict[str, tuple[str, str | None, str, list[type]]] = {
        "articles": ("receive", f"{kafka}.{ARTICLES_IN.name}", "Kafka, keyed by article id.", [Article]),
        "interactions": (
            "receive",
            f"{kafka}.{INTERACTIONS_IN.name}",
            "Kafka, keyed by reader id.",
            [Interaction],
        ),
        "narratives": (
            "send",
            f"{kafka}.{CLIENT_EVENTS.name}",
            "Kafka, keyed by story id.",
            [NarrativeEvent],
        ),
        "stream": ("send", "/v1/readers/{reader_id}/stream", "Server-sent events.", [NarrativeEvent, Resync]),
        "webhook": ("send", None, "A signed POST to each URL in /v1/webhooks.", [NarrativeEvent, Resync]),
    }
    described: dict[str, dict[str, Any]] = {
        name: {
            "address": address,
            "description": description,
            "messages": {
                each.__name__: {"payload": {"$ref": f"#/components/schemas/{each.__name__}"}}
                for each in models
            },
        }
        for name, (_, address, description, models) in channels.items()
    }
    described["stream"]["parameters"] = {"reader_id": {}}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Newsweave", "version": version("newsweave")},
        "defaultContentType": "application/json",
        "channels": described,
        "operations": {
            name: {"action": action, "channel": {"$ref": f"#/channels/{name}"}}
            for name, (action, *_) in channels.items()
        },
        "components": {"schemas": schemas["$defs"]},
    }


def routes(settings: Settings) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/asyncapi.json")
    def asyncapi() -> dict[str, Any]:
        return document(settings)

    @router.get("/schemas/{name}.json")
    def json_schema(name: Literal["article", "interaction"]) -> dict[str, Any]:
        model = Article if name == "article" else Interaction
        return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | model.model_json_schema()

    return router
