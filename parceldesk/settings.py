"""Settings, read once from the environment and passed down."""

import os
import re
from hashlib import sha256
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, NaiveDatetime, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from knowledge.indexing.index import Index
from parceldesk.errors import OperatorError

RATE = r"^(?:off|[1-9][0-9]*/(?:second|minute|hour|day))$"
EXAMPLES = {
    "now": "a local time such as 2027-01-12T10:00",
    "embed_origins": "origins such as https://www.post.example, separated by commas",
    "message_rate": "a rate such as 120/minute, or off",
    "tracking_rate": "a rate such as 200/hour, or off",
    "chroma": "an address such as http://chroma.internal:8000",
    "database": "an address such as postgresql://user:password@host/name",
    "staff_secret": "at least 16 characters",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PARCELDESK_", env_ignore_empty=True, frozen=True, validate_by_name=True
    )

    company: Path | None = None
    home: Path | None = None
    cache: Path = Field(default_factory=lambda: user_cache_path("parceldesk"))
    chat_model: str | None = None
    chat_url: str | None = None
    chat_key: SecretStr = SecretStr("none")
    embed_model: str | None = None
    now: NaiveDatetime | None = None
    answer_style: Literal["quoted", "written"] | None = None
    interpreter: Literal["local", "model"] = "local"
    hosts: str = ""
    embed_origins: str = Field("", pattern=r"^(?:[ ,]*https?://[A-Za-z0-9.-]+(?::[0-9]+)?/?)*[ ,]*$")
    staff_secret: SecretStr | None = Field(None, min_length=16)
    webhook: SecretStr | None = None
    message_rate: str = Field("120/minute", pattern=RATE)
    tracking_rate: str = Field("200/hour", pattern=RATE)
    keep_days: float = Field(90, gt=0)
    database: SecretStr | None = None
    chroma: str = Field("", pattern=r"^(?:https?://\S+)?$")
    ollama_host: str | None = Field(None, validation_alias="OLLAMA_HOST")

    @field_validator("database")
    @classmethod
    def _is_postgresql(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgresql://", "postgres://")):
            raise ValueError("it is not PostgreSQL")
        return url

    @property
    def company_folder(self) -> Path:
        return (self.company or _demo_copy()).expanduser().resolve()

    @property
    def docs_folder(self) -> Path:
        return self.company_folder / "docs"

    @property
    def is_demo(self) -> bool:
        return self.company_folder == _demo_copy().resolve()

    @property
    def home_folder(self) -> Path:
        if self.home:
            return self.home.expanduser().resolve()
        # Two companies' folders may share a name, never a path.
        mark = sha256(bytes(self.company_folder)).hexdigest()[:8]
        return user_data_path("parceldesk") / "homes" / f"{self.company_folder.name}-{mark}"

    @property
    def host_names(self) -> list[str]:
        """The names that the server answers to. Others are refused, which stops DNS rebinding."""
        return ["127.0.0.1", "localhost", *self.hosts.replace(",", " ").split()]

    @property
    def store_path(self) -> Path:
        return self.home_folder / "carrier.sqlite"

    @property
    def index(self) -> Index:
        return Index(self.home_folder / "index", self.chroma)

    @property
    def fitted_folder(self) -> Path:
        return self.cache / "fitted"

    @property
    def origins(self) -> list[str]:
        """The sites that may embed the chat, or call the API from a browser."""
        return [origin.rstrip("/").lower() for origin in self.embed_origins.replace(",", " ").split()]


def _demo_copy() -> Path:
    return user_data_path("parceldesk") / "demo"


def with_secrets(text: str) -> str:
    """Fill each ${NAME} of a setting in company.toml from the environment."""
    try:
        return re.sub(r"\$\{(\w+)\}", lambda found: os.environ[found[1]], text)
    except KeyError as error:
        raise OperatorError(f"company.toml uses the variable {error.args[0]}, which is not set.") from None


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        value = "" if name in ("database", "staff_secret") else f"={fault['input']!r}"
        cause = f"write {EXAMPLES[name]}" if name in EXAMPLES else fault["msg"]
        raise OperatorError(f"PARCELDESK_{name.upper()}{value} can't be used: {cause}.") from None
