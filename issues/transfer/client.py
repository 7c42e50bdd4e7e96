"""Read another service's JSON API, at the pace it allows."""

import logging
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from issues.transfer.records import SourceError

logger = logging.getLogger(__name__)

_MOST_TRIES = 8
_LONGEST_WAIT = 3_700  # GitHub's limits last an hour.
_TIMEOUT = 60


class MissingError(SourceError):
    """This one address is gone or forbidden. Others may still work."""


class Client:
    """Messages name paths and never queries, which may hold a token."""

    def __init__(self, base: str, headers: Mapping[str, str], query: Mapping[str, str] | None = None) -> None:
        if urlsplit(base).scheme not in ("http", "https"):
            raise SourceError(f"{base!r} must start with https:// or http://.")
        self.base = base.rstrip("/") + "/"
        self.session = requests.Session()
        self.session.headers.update({"User-Agent": "Dejalog", "Accept": "application/json", **headers})
        self.session.params = dict(query or {})

    def get(self, address: str, **query: Any) -> requests.Response:
        url, problem = urljoin(self.base, address), "too many redirects"
        for attempt in range(_MOST_TRIES):
            if urlsplit(url)[:2] != urlsplit(self.base)[:2]:
                raise SourceError(f"{self.base} points to {urlsplit(url).netloc}, which is not sent the token.")
            try:
                response = self.session.get(url, params=query, timeout=_TIMEOUT, allow_redirects=False)
            except requests.RequestException as error:
                problem, wait = type(error).__name__, 2.0**attempt
            else:
                if response.is_redirect:
                    url, query = urljoin(url, response.headers["Location"]), {}
                    continue
                if response.ok:
                    return response
                problem, wait = f"HTTP {response.status_code}", _wait_after(response, attempt)
            if attempt < _MOST_TRIES - 1:
                logger.warning("%s from %s. Waiting %d s.", problem, urlsplit(url).path, wait)
                time.sleep(wait)
        raise SourceError(f"Gave up on {urlsplit(url).path}: {problem}. Run the command again to go on from here.")

    def json(self, address: str, **query: Any) -> Any:
        return body_of(self.get(address, **query))


def body_of(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise SourceError(f"{urlsplit(response.url).path} did not answer with JSON. Check the address.") from None


def _wait_after(response: requests.Response, attempt: int) -> float:
    """Seconds until it is worth asking again. Raises if it never is."""
    status, headers, path = response.status_code, response.headers, urlsplit(response.url).path
    if headers.get("Retry-After", "").isdecimal():
        wait = float(headers["Retry-After"])
    elif headers.get("X-RateLimit-Remaining") == "0" and headers.get("X-RateLimit-Reset", "").isdecimal():
        wait = max(int(headers["X-RateLimit-Reset"]) - time.time(), 0) + 1
    elif status == 429 or (status == 403 and "rate limit" in response.text.lower()):
        wait = 60 * 2.0**attempt
    elif status >= 500:
        wait = 2.0**attempt
    elif status in (403, 404, 410):
        raise MissingError(f"HTTP {status} from {path}. Check the name, and that the token may read it.")
    else:
        raise SourceError(f"HTTP {status} from {path}.{' The token was refused.' * (status == 401)}")
    return min(wait, _LONGEST_WAIT)
