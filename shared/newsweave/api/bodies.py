"""Limits on a request's body, which are checked as it arrives and before it is parsed."""

from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from newsweave.api.problems import Refusal


@dataclass(frozen=True)
class BodyLimit:
    """Parsing costs by the value more than by the byte. Each JSON value follows a comma or a bracket."""

    size: int
    values: int | None = None
    setting: str = ""

    def check(self, size: int, values: int = 0) -> None:
        if size > self.size:
            raise self._refusal(f"{self.size} bytes" + (self.setting and f" (the {self.setting} setting)"))
        if self.values and values > self.values:
            raise self._refusal(f"{self.values} values")

    def applied(self, receive: Receive) -> Receive:
        size = values = 0

        async def counted() -> Message:
            nonlocal size, values
            message = await receive()
            part = message.get("body", b"")
            size += len(part)
            if self.values:
                values += sum(map(part.count, b",[{"))
            self.check(size, values)
            return message

        return counted

    @staticmethod
    def _refusal(limit: str) -> HTTPException:
        return Refusal(413, f"body: more than {limit}", field="body")
