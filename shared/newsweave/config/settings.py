"""Settings come from flags, then `NEWSWEAVE_*` variables, then a TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from newsweave.config.errors import SetupError
from newsweave.schemas.fields import first_problem

Scope = Literal["publish", "read", "admin"]
DEFAULT_FILE = Path("newsweave.toml")


class ApiKey(BaseModel):
    owner: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    scopes: frozenset[Scope]
    secret: Annotated[SecretStr, Field(min_length=16)]

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if not (parts := re.fullmatch(r"([^:]*):([^:]*):(.*)", value)):
            raise ValueError("write a key as OWNER:SCOPES:SECRET, such as desk:publish+read:SECRET")
        return {"owner": parts[1], "scopes": parts[2].split("+"), "secret": parts[3]}


def _split_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaSeparated = BeforeValidator(_split_commas)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NEWSWEAVE_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("newsweave-data")
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    api_keys: Annotated[list[ApiKey], NoDecode, CommaSeparated] = []
    allowed_hosts: Annotated[list[str], NoDecode, CommaSeparated] = []
    max_request_bytes: Annotated[int, Field(gt=0)] = 16 * 2**20
    max_batch_items: Annotated[int, Field(gt=0)] = 10_000
    poll_seconds: Annotated[float, Field(gt=0)] = 300

    encoder_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    checker_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    llm_enabled: bool = True
    llm_model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    llm_url: HttpUrl | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: Annotated[float, Field(gt=0, le=240)] = 120
    llm_calls_per_hour: Annotated[int, Field(ge=0)] = 2_000

    @field_validator("data_dir")
    @classmethod
    def _expand_home(cls, folder: Path) -> Path:
        return folder.expanduser()


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    """Flags that are `None` were not given. Raises `SetupError`."""
    if named := os.environ.get("NEWSWEAVE_CONFIG"):
        file = file or Path(named)
    try:
        saved = {}
        if file or DEFAULT_FILE.exists():
            saved = tomllib.loads((file or DEFAULT_FILE).read_text("utf-8-sig"))
        given = {name: value for name, value in flags.items() if value is not None}
        return Settings(**saved | EnvSettingsSource(Settings)() | given)
    except ValidationError as error:
        raise SetupError("Setting {}: {}".format(*first_problem(error))) from None
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read the settings in {file or DEFAULT_FILE}: {error}") from None
