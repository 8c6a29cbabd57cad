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
    """Events with one key are handled in the order in which they were written."""

    name: str
    schema: TypeAdapter[E]
    key: Callable[[E], str]
