from typing import Literal

from pydantic import TypeAdapter

from newsweave.events.topic import Event, Topic


class ModelChanged(Event):
    """Who is served by which version has changed. The tables say how."""

    name: str
    version: int
    change: Literal["promoted", "rolled_back", "challenger"]
    time: float


MODELS = Topic("models", TypeAdapter(ModelChanged), lambda event: event.name)
