"""Who is calling, and what they may do."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from hmac import compare_digest
from urllib.parse import urlsplit

from starlette.types import Scope

from app.api import limits
from app.api.problems import Refusal
from app.service.limiting import Capacity
from app.settings import ROLES, ApiKey, Role, is_loopback

Headers = Mapping[str, str]


class Caller:
    """Each key has room of its own, so that one which stalls its uploads holds up no other."""

    def __init__(self, name: str | None, role: Role, max_requests: int) -> None:
        self.name, self.role = name, role
        self.requests = Capacity("of this key's requests", max_requests)
        self.bytes = Capacity("of this key's large requests", limits.BYTES_IN_FLIGHT)

    def require(self, role: Role) -> None:
        if ROLES.index(self.role) < ROLES.index(role):
            raise Refusal(403, "forbidden", f"This needs the role {role}, and the key has {self.role}")


def headers_of(scope: Scope) -> Headers:
    """Of a repeated header, the first counts."""
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in reversed(scope["headers"])}


class Access:
    def __init__(self, keys: Sequence[ApiKey], max_requests: int) -> None:
        self._local, self._anyone = Caller("local", "admin", max_requests), Caller(None, "read", max_requests)
        # Digests are all of one length, so comparing them says nothing of a secret's.
        self._callers = [
            (_digest(key.secret.get_secret_value().encode()), Caller(key.name, key.role, max_requests))
            for key in keys
        ]

    def identify(self, headers: Headers) -> Caller:
        if not self._callers:
            self.require_local(headers)
            return self._local
        scheme, _, token = headers.get("authorization", "").partition(" ")
        secret = headers.get("x-api-key") or (token.strip() if scheme.lower() == "bearer" else "")
        offered = _digest(secret.encode("latin-1"))
        callers = [caller for digest, caller in self._callers if compare_digest(digest, offered)]
        if not callers:
            raise Refusal(
                401, "unauthorized", "Send a valid key as `Authorization: Bearer KEY` or `X-API-Key: KEY`"
            )
        return callers[0]

    def anyone(self, headers: Headers) -> Caller:
        """The caller of a route that needs no key."""
        self.require_local(headers)
        return self._anyone

    def require_local(self, headers: Headers) -> None:
        """With no keys, a web page must not reach the server through the user's browser."""
        if self._callers:
            return
        if not _is_local(f"//{headers.get('host', 'localhost')}"):
            raise Refusal(
                400, "foreign_host", "With no API keys set, the Host header must name the loopback address"
            )
        if not _is_local(headers.get("origin", "//localhost")):
            raise Refusal(403, "foreign_origin", "With no API keys set, pages from other sites may not call")


def _digest(secret: bytes) -> bytes:
    return sha256(secret).digest()


def _is_local(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False
