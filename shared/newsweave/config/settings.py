"""Settings come from flags, then `NEWSWEAVE_*` variables, then a TOML file."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from newsweave.config.backends import BackendSettings
from newsweave.config.errors import SetupError
from newsweave.config.ingest import IngestSettings
from newsweave.config.models import ModelSettings
from newsweave.config.ranking import RankingSettings
from newsweave.config.server import ServerSettings
from newsweave.config.writers import WriterSettings
from newsweave.schemas.fields import first_problem

DEFAULT_FILE = Path("newsweave.toml")


class Settings(
    BaseSettings,
    BackendSettings,
    IngestSettings,
    ModelSettings,
    RankingSettings,
    ServerSettings,
    WriterSettings,
):
    model_config = SettingsConfigDict(env_prefix="NEWSWEAVE_", env_ignore_empty=True, frozen=True)


def load_settings(file: Path | None = None, **flags: Any) -> Settings:
    """Flags that are `None` were not given. Raises `SetupError`."""
    if named := os.environ.get("NEWSWEAVE_CONFIG"):
        file = file or Path(named)
    try:
        saved = {}
        if file or DEFAULT_FILE.exists():
            saved = tomllib.loads((file or DEFAULT_FILE).read_text("utf-8-sig"))
        given = {name: value for name, value in flags.items() if value is not None}
        if "data_dir" in given:  # A folder that is named is meant, even where a cluster's database is set.
            given["database_url"] = None
        return Settings(**saved | EnvSettingsSource(Settings)() | given)
    except ValidationError as error:
        name, problem = first_problem(error)
        raise SetupError(f"Setting {name}: {problem}" if name else f"Settings: {problem}") from None
    except SettingsError as error:
        raise SetupError(f"Settings: {error}. Write that variable as JSON.") from None
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read the settings in {file or DEFAULT_FILE}: {error}") from None
