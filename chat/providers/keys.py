"""Provider keys at rest, encrypted under the secret key."""

import base64
import functools
import logging

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

logger = logging.getLogger(__name__)


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("provider keys", "", algorithm="sha256").digest()))


def encrypt(key: str) -> str:
    return _cipher().encrypt(key.encode()).decode()


@functools.lru_cache(maxsize=64)  # Also keeps the complaint to one a process.
def decrypt(provider: str, encrypted: str) -> str:
    try:
        return _cipher().decrypt(encrypted).decode()
    except InvalidToken:
        logger.error("The %s key was stored under another secret key. Enter it again in the admin.", provider)
        return ""
