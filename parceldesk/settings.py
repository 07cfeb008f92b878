"""Settings, read once from the environment and passed down."""

import os
import re
from hashlib import sha256
from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, NaiveDatetime, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from parceldesk.errors import OperatorError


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
    hosts: str = ""
    ollama_host: str | None = Field(None, validation_alias="OLLAMA_HOST")

    @property
    def company_folder(self) -> Path:
        return (self.company or _demo_copy()).expanduser().resolve()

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
    def index_folder(self) -> Path:
        return self.home_folder / "index"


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
        name = f"PARCELDESK_{str(fault['loc'][0]).upper()}"
        example = " Write a local time such as 2027-01-12T10:00." if name.endswith("NOW") else ""
        raise OperatorError(f"{name}={fault['input']!r} can't be used: {fault['msg']}.{example}") from None
