from typing import Annotated

from pydantic import BaseModel, Field, field_validator

Share = Annotated[float, Field(ge=0, le=1)]


class RankingSettings(BaseModel):
    impersonal_share: Share = 0.2
    exploration_share: Share = 0.1
    diversity: Share = 0.2

    training_enabled: bool = True
    retrain_hours: Annotated[float, Field(gt=0)] = 6
    retrain_clicks: Annotated[int, Field(gt=0)] = 2_000
    training_days: Annotated[float, Field(gt=0)] = 14
    trial_percent: Annotated[int, Field(ge=0, le=100)] = 0
    model_store: str | None = None

    @field_validator("model_store")
    @classmethod
    def _check_store(cls, place: str | None) -> str | None:
        scheme, is_url, _ = (place or "").partition("://")
        if is_url and scheme not in ("file", "s3", "gs", "gcs", "abfs", "abfss"):
            raise ValueError("give a folder, or an s3://, gs:// or abfs:// URL")
        return place
