"""Keep a source's token encrypted, by a key that is made from the site's secret key."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from issues.transfer.records import SourceError


def seal(token: str) -> str:
    return _cipher().encrypt(token.encode()).decode() if token else ""


def unseal(sealed: str) -> str:
    try:
        return _cipher().decrypt(sealed).decode() if sealed else ""
    except InvalidToken:
        raise SourceError("The site's secret key has changed. Enter the token again.") from None


def _cipher() -> Fernet:
    key = salted_hmac("source tokens", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
