from pathlib import Path

from pydantic import (
    BaseModel,
    field_validator,
)


class BackendSettings(BaseModel):
    data_dir: Path = Path("newsweave-data")

    @field_validator("data_dir")
    @classmethod
    def _expand_home(cls, folder: Path) -> Path:
        return folder.expanduser()
