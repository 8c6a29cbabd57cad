"""A feed's id names its model, so that a click is credited even if it overtakes the record of its feed."""

import re
from uuid import uuid4

_REQUEST_ID = re.compile(r"v([0-9]{1,9})-[0-9a-f]{32}")


def new_request_id(version: int) -> str:
    return f"v{version}-{uuid4().hex}"


def version_in(request_id: str) -> int | None:
    """None for an id that a client made up."""
    return int(ours[1]) if (ours := _REQUEST_ID.fullmatch(request_id)) else None
