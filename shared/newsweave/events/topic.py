from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter


class Event(BaseModel):
    """Adding an optional field keeps `v`; any other change raises it and reads the old form too."""

    v: Literal[1] = 1


E = TypeVar("E", bound=Event)


@dataclass(frozen=True)
class Topic(Generic[E]):
    """Events with one key are handled in the order in which they were written.

    Kafka may drop all but the latest event of each key from a `compacted` topic, and keeps
    for good one that never `expires`. A `content_type` goes in each message's header.
    """

    name: str
    schema: TypeAdapter[E]
    key: Callable[[E], str]
    compacted: bool = False
    expires: bool = True
    content_type: str = ""

    def encode(self, event: E) -> str:
        return event.model_dump_json(exclude_none=True)

    def decode(self, key: str, payload: str) -> E:
        return self.schema.validate_json(payload)


class RawMessage(Event):
    """A message as another program wrote it. The key is empty if it had none.

    `place` tells it from every other message of its partition, and is the same if it is read again.
    """

    key: str = ""
    text: str
    place: str = ""
    time: float = 0


class InputTopic(Topic[RawMessage]):
    """A topic that other programs write to. Its consumer parses each message, and sets bad ones aside."""

    def __init__(self, name: str) -> None:
        super().__init__(name, TypeAdapter(RawMessage), lambda message: message.key)

    def encode(self, event: RawMessage) -> str:
        return event.text

    def decode(self, key: str, payload: str) -> RawMessage:
        return RawMessage(key=key, text=payload)
