"""The reader, if any, for whose eyes a route answers."""

from typing import Annotated

from fastapi import Depends, Query

from newsweave.api.access import READ, Caller
from newsweave.schemas.fields import Id


async def _viewer(
    caller: Annotated[Caller, READ],
    reader_id: Annotated[
        Id | None, Query(description="Applies this reader's mutes, as a token does.")
    ] = None,
) -> str | None:
    return reader_id or caller.reader_id


# It also checks that the caller may read.
Viewer = Annotated[str | None, Depends(_viewer)]
