"""How the service is configured: `COUNTERFLOW_*` variables, overridden by command-line options."""

import re
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_core import PydanticUseDefault
from pydantic_settings import BaseSettings, SettingsConfigDict

from app.errors import InvalidSettings

Role = Literal["read", "score", "work", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each role may do all that the ones before it may."""

PREFIX = "COUNTERFLOW_"
ORIGIN = re.compile(r"\*|[a-z][a-z\d+.-]*://([\w.-]+|\[[\da-f]*:[\da-f:]+\])(:\d+)?")


class ApiKey(NamedTuple):
    name: str
    role: Role
    secret: SecretStr


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    models: Path = Path("models")
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=1, le=65535)] = 8000
    root_path: str = ""
    cors_origins: str = ""
    workers: Annotated[int, Field(ge=1)] = 1
    database_url: str = Field("sqlite:///counterflow.db", repr=False)
    api_keys: str = Field("", repr=False)
    retention_days: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    max_requests: Annotated[int, Field(ge=1)] = 512
    search_processes: Annotated[int, Field(ge=1)] = 1
    revised_plus_processes: Annotated[int, Field(ge=0)] = 1
    explain_queue: Annotated[int, Field(ge=0)] = 32
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_service_link(cls, port: object) -> object:
        """Kubernetes sets COUNTERFLOW_PORT=tcp://ADDRESS in every pod, if a Service is named counterflow."""
        if str(port).startswith("tcp://"):
            raise PydanticUseDefault
        return port

    @field_validator("root_path")
    @classmethod
    def _require_path(cls, path: str) -> str:
        if not re.fullmatch(r"(/[\w.~-]+)*/?", path, re.ASCII):
            raise ValueError("it must be a path such as /counterflow")
        return path.rstrip("/")

    def origins(self) -> list[str]:
        """As browsers send them: in lower case, with no closing slash."""
        origins = [entry.lower().rstrip("/") for entry in _entries(self.cors_origins)]
        for origin in origins:
            if not ORIGIN.fullmatch(origin):
                raise InvalidSettings(
                    f"{PREFIX}CORS_ORIGINS: {origin!r} is not like https://host or https://host:port"
                )
        return origins

    def keys(self) -> tuple[ApiKey, ...]:
        keys = tuple(_parse_key(entry, number) for number, entry in enumerate(_entries(self.api_keys), 1))
        if len({key.secret for key in keys}) < len(keys):
            raise InvalidSettings(f"{PREFIX}API_KEYS: two keys have the same secret")
        return keys

    def require_keys_off_loopback(self) -> None:
        remote = [origin for origin in self.origins() if not is_loopback(urlsplit(origin).hostname or "")]
        if not self.keys() and (remote or not is_loopback(self.host)):
            exposure = f"Allowing the origin {remote[0]!r}" if remote else f"Serving on {self.host!r}"
            raise InvalidSettings(f"{exposure} needs keys: set {PREFIX}API_KEYS to name:role:secret")

    def environment(self) -> dict[str, str]:
        """The variables from which another process reads the same settings."""
        return {PREFIX + name.upper(): str(value) for name, value in self if value is not None}


def read_settings(**options: Any) -> Settings:
    """The environment's settings; an option that is not None takes precedence."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"{PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InvalidSettings("; ".join(faults)) from None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _parse_key(entry: str, number: int) -> ApiKey:
    name, _, rest = entry.partition(":")
    role, _, secret = rest.partition(":")
    if not name or not secret or role not in ROLES:
        # The entry is never quoted: any part of it may be the secret.
        raise InvalidSettings(
            f"{PREFIX}API_KEYS: key {number} is not name:role:secret with a role of {', '.join(ROLES)}"
        )
    return ApiKey(name, role, SecretStr(secret))
