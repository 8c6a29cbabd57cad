"""Short-lived tokens for one reader.

A token is signed with the key that asked for it, so any replica can check it, and removing the key ends it.
"""

from collections.abc import Iterable
from hashlib import sha256

import jwt

from newsweave.config.server import ApiKey

ALGORITHM = "HS256"


def issue(key: ApiKey, reader_id: str, expires_at: int) -> str:
    return jwt.encode({"sub": reader_id, "exp": expires_at}, _signing_key(key), ALGORITHM)


def reader_of(token: str, keys: Iterable[ApiKey], now: float) -> tuple[str, int] | None:
    """The reader and the expiry. None if the token is forged or has expired."""
    for key in keys:
        try:
            # The library would judge expiry by its own clock.
            claims = jwt.decode(
                token, _signing_key(key), [ALGORITHM], {"verify_exp": False, "require": ["sub", "exp"]}
            )
        except jwt.InvalidTokenError:
            continue
        # A publisher knows its own secret, so it could sign a token that it may not ask for.
        may_issue = not key.scopes.isdisjoint({"read", "admin"})
        return (
            (claims["sub"], claims["exp"])
            if may_issue and isinstance(claims["exp"], int) and now < claims["exp"]
            else None
        )
    return None


def _signing_key(key: ApiKey) -> bytes:
    return sha256(f"reader token:{key.secret.get_secret_value()}".encode()).digest()
