from typing import Annotated

from pydantic import (
    BaseModel,
    Field,
)


class IngestSettings(BaseModel):
    poll_seconds: Annotated[float, Field(gt=0)] = 300
