import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, SecretStr, field_validator, model_validator

HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}")
WEB_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/\S*)?", re.IGNORECASE)


class BackendSettings(BaseModel):
    data_dir: Path = Path("newsweave-data")
    tombstone_dir: Path | None = None

    database_url: SecretStr | None = None
    database_pool_size: Annotated[int, Field(ge=1)] = 8

    kafka_servers: str | None = None
    kafka_prefix: Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,100}$")] = "newsweave"
    kafka_partitions: Annotated[int, Field(ge=1, le=1_000)] = 6
    kafka_replicas: Annotated[int, Field(ge=1)] | None = None
    kafka_retention_days: Annotated[float, Field(gt=0)] = 7
    kafka_kept_megabytes: Annotated[float, Field(gt=0)] = 1_024
    kafka_session_seconds: Annotated[float, Field(ge=1, le=30)] = 10
    kafka_tls: bool = False
    kafka_ca_file: Path | None = None
    kafka_certificate_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None

    # As text, since a parsed URL forgets a port of 80 or 443, and without one Qdrant's own is meant.
    qdrant_url: str | None = None
    qdrant_api_key: SecretStr | None = None
    qdrant_collection: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")] = "newsweave"

    max_backlog_events: Annotated[int, Field(ge=1)] = 200_000
    dead_letter_days: Annotated[float, Field(gt=0)] = 14
    max_dead_letters: Annotated[int, Field(ge=1)] = 100_000
    log_level: Literal["debug", "info", "warning"] = "info"

    @field_validator("data_dir", "tombstone_dir")
    @classmethod
    def _expand_home(cls, folder: Path | None) -> Path | None:
        return folder and folder.expanduser()

    @field_validator("qdrant_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url and not WEB_ADDRESS.fullmatch(url):
            raise ValueError("write it as http://HOST:PORT or https://HOST:PORT")
        return url

    @field_validator("kafka_servers")
    @classmethod
    def _check_servers(cls, servers: str | None) -> str | None:
        if servers and not all(HOST_AND_PORT.fullmatch(each.strip()) for each in servers.split(",")):
            raise ValueError("write it as HOST:PORT, with commas between brokers")
        return servers

    @model_validator(mode="after")
    def _check_kafka_security(self) -> Self:
        if (self.kafka_username is None) != (self.kafka_password is None):
            raise ValueError("give both kafka_username and kafka_password, or neither")
        if (self.kafka_ca_file or self.kafka_certificate_file) and not self.kafka_tls:
            raise ValueError("a Kafka certificate is given, so set kafka_tls to true")
        return self
