from typing import Annotated

from pydantic import (
    BaseModel,
    Field,
)


class RankingSettings(BaseModel):
    impersonal_share: Annotated[float, Field(ge=0, le=1)] = 0.2
