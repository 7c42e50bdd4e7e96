"""Read another service's JSON API, at the pace it allows."""

import logging
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, HTTPResponse, Retry
from urllib3.exceptions import HTTPError, MaxRetryError

from issues.notifications import outbound
from issues.transfer.records import SourceError

logger = logging.getLogger(__name__)

_MAX_TRIES = 8
_MAX_WAIT_SECONDS = 3_700  # GitHub's limits last an hour.
_TIMEOUT_SECONDS = 60
_QUERY = re.compile(r"\?\S+")


def _remove_queries(record: logging.LogRecord) -> bool:
    record.msg = _QUERY.sub("", record.getMessage())
    record.args = ()
    return True


# urllib3 logs the URLs that it retries, and Gitee's token is in the query.
logging.getLogger("urllib3.connectionpool").addFilter(_remove_queries)
logging.getLogger("urllib3.util.retry").addFilter(_remove_queries)


class MissingError(SourceError):
    """This one address is gone or forbidden. Others may still work."""


class DeniedError(MissingError):
    """It is there, but the token may not do this to it."""


class ThrottledError(SourceError):
    """The service asks for a longer pause than this client waits."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class _Retry(Retry):
    """Retry server errors and lost connections, and wait for rate limits to pass."""

    max_failures = _MAX_TRIES  # Being rate limited is no failure.
    patience = _MAX_WAIT_SECONDS

    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        return status_code >= 400  # `increment` decides, since it sees the headers and the body.

    def increment(  # type: ignore[override]
        self, method: str, url: str, response: BaseHTTPResponse | None = None, **details: Any
    ) -> Self:
        if response and not self.is_temporary(response):
            raise MaxRetryError(details["_pool"], url)  # urllib3 then returns the response.
        return super().increment(method, url, response, **details)

    def is_exhausted(self) -> bool:
        failures = [past for past in self.history if past.status is None or past.status >= 500]
        return len(failures) >= self.max_failures or super().is_exhausted()

    def get_backoff_time(self) -> float:
        return 2.0 ** (len(self.history) - 1)

    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        """Return the seconds until a rate limit passes, or None if the response names no limit."""
        headers = response.headers
        if headers.get("Retry-After", "").isdecimal():
            return float(headers["Retry-After"])
        reset_at = headers.get("X-RateLimit-Reset", "")
        if headers.get("X-RateLimit-Remaining") == "0" and reset_at.isdecimal():
            return max(int(reset_at) - time.time(), 0) + 1
        if response.status == 429 or (response.status == 403 and _mentions_rate_limit(response)):
            return 60 * self.get_backoff_time()
        return None

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        """Wait, and log why, since it may take an hour."""
        seconds = self.get_retry_after(response) if response else None
        if seconds is None:
            seconds = self.get_backoff_time()
        seconds = min(seconds, _MAX_WAIT_SECONDS)
        last = self.history[-1]
        problem = f"HTTP {last.status}" if last.status else type(last.error).__name__
        path = urlsplit(last.url or "").path
        if seconds > self.patience:
            is_limit = response is not None and self.get_retry_after(response) is not None
            message = f"{problem} from {path}."
            raise ThrottledError(message, seconds) if is_limit else _gave_up(path, problem)
        logger.warning("%s from %s. Waiting %d s.", problem, path, seconds)
        time.sleep(seconds)

    def is_temporary(self, response: BaseHTTPResponse) -> bool:
        return response.status >= 500 or self.get_retry_after(response) is not None


class _OptionalRetry(_Retry):
    max_failures = 2


class _ImpatientRetry(_Retry):
    patience = 2


class _CheckedAdapter(HTTPAdapter):
    """Holds a request to the rules for webhooks, and connects to the IP address that passed."""

    def build_connection_pool_key_attributes(
        self, request: requests.PreparedRequest, verify: Any, cert: Any = None
    ) -> Any:
        host, options = super().build_connection_pool_key_attributes(request, verify, cert)
        try:
            url, ip = outbound.resolve(request.url or "")
        except outbound.RefusedError as error:
            raise SourceError(str(error)) from None
        except OSError:
            raise SourceError("The host name cannot be found.") from None
        request.headers["Host"] = url.netloc or ""
        names = {"server_hostname": url.host, "assert_hostname": url.host}
        return {**host, "host": ip}, {**options, **(names if url.scheme == "https" else {})}


class Client:
    """A JSON API. Messages name paths and never queries, which may hold a token."""

    def __init__(
        self, base: str, headers: Mapping[str, str], query: Mapping[str, str] | None = None
    ) -> None:
        if urlsplit(base).scheme not in ("http", "https"):
            raise SourceError(f"{base!r} must start with https:// or http://.")
        self.base = base.rstrip("/") + "/"
        self.headers = dict(headers)
        self.query = dict(query or {})
        self._adapter_class = HTTPAdapter
        self._session = self._new_session(_Retry)
        self._optional_session = self._new_session(_OptionalRetry)
        self._optional_session.cookies = self._session.cookies

    def unattended(self) -> Self:
        """Suit the client to a worker and a typed address: it waits little and checks hosts."""
        self._adapter_class = _CheckedAdapter
        self._session = self._optional_session = self._new_session(_ImpatientRetry)
        return self

    def get(self, address: str, **query: Any) -> requests.Response:
        return self._request(self._session, address, query)

    def json(self, address: str, **query: Any) -> Any:
        return body_of(self.get(address, **query))

    def linked_items(self, address: str, **query: Any) -> Iterator[Any]:
        """Yield the items of a list whose pages each name the next in a Link header."""
        response = self.get(address, **query)
        yield from body_of(response)
        while "next" in response.links:
            response = self.get(response.links["next"]["url"])
            yield from body_of(response)

    def optional(self, address: str, *, body: Any = None, **query: Any) -> Any:
        """Return the JSON at an address that not every server has, or None.

        With a body, the request is a POST.
        """
        try:
            return body_of(self._request(self._optional_session, address, query, body))
        except ThrottledError:
            raise
        except SourceError:
            return None

    def query_by_post(self, address: str, body: Any) -> Any:
        return body_of(self._request(self._session, address, {}, body))

    def write(self, method: str, address: str, body: Any) -> Any:
        """Send a change once. Whether one that failed was made, only reading can tell."""
        url = urljoin(self.base, address)
        with self._new_session(_Retry) as session:
            session.mount(f"{urlsplit(url).scheme}://", self._adapter_class(max_retries=0))
            try:
                response = session.request(
                    method, url, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False
                )
            except (requests.RequestException, HTTPError) as error:
                raise _gave_up(url, type(error).__name__) from None
        if 200 <= response.status_code < 300:
            return body_of(response)
        read = HTTPResponse(response.content, response.raw.headers, response.status_code)
        if (seconds := _Retry().get_retry_after(read)) is not None:
            raise ThrottledError(f"HTTP {read.status} from {urlsplit(url).path}.", seconds)
        if response.status_code == 403:
            raise DeniedError("HTTP 403. The token may not write there, or the issue is locked.")
        raise _error_for(response)

    def _new_session(self, retry_class: type[_Retry]) -> requests.Session:
        session = requests.Session()
        session.headers.update(
            {"User-Agent": "Dejalog", "Accept": "application/json", **self.headers}
        )
        session.params = self.query
        # The only POSTs that are repeated are GraphQL queries.
        retry = retry_class(total=_MAX_TRIES - 1, allowed_methods=None, raise_on_status=False)
        session.mount(f"{urlsplit(self.base).scheme}://", self._adapter_class(max_retries=retry))
        session.trust_env = self._adapter_class is HTTPAdapter  # A proxy would skip the check.
        return session

    def _request(
        self, session: requests.Session, address: str, query: dict[str, Any], body: Any = None
    ) -> requests.Response:
        """Send a request, and follow redirects only within the service's own host."""
        url = urljoin(self.base, address)
        method = "GET" if body is None else "POST"
        problem = "too many redirects"
        for _request in range(_MAX_TRIES):
            if urlsplit(url)[:2] != urlsplit(self.base)[:2]:
                raise SourceError(
                    f"{self.base} points to {urlsplit(url).netloc}, which is not sent the token."
                )
            try:
                response = session.request(
                    method, url, query, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False
                )
            except requests.exceptions.ChunkedEncodingError as error:
                # The body was cut off. requests reads it after Retry's work has ended.
                problem = type(error).__name__
                continue
            except (requests.RequestException, HTTPError) as error:
                raise _gave_up(url, type(error).__name__) from None
            if response.is_redirect:
                url = urljoin(url, response.headers["Location"])
                query = {}
            elif response.ok:
                return response
            else:
                raise _error_for(response)
        raise _gave_up(url, problem)


def body_of(response: requests.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise SourceError(
            f"{urlsplit(response.url).path} did not answer with JSON. Check the address."
        ) from None


def _mentions_rate_limit(response: BaseHTTPResponse) -> bool:
    response.decode_content = True  # requests asks for the body still compressed.
    return b"rate limit" in (response.data or b"").lower()


def _error_for(response: requests.Response) -> SourceError:
    status = response.status_code
    if _Retry().is_temporary(response.raw):
        return _gave_up(response.url, f"HTTP {status}")
    problem = f"HTTP {status} from {urlsplit(response.url).path}."
    if status in (403, 404, 410):
        return MissingError(f"{problem} Check the name, and that the token may read it.")
    if status == 401:
        return SourceError(f"{problem} The token was refused.")
    return SourceError(problem)


def _gave_up(url: str, problem: str) -> SourceError:
    return SourceError(
        f"Gave up on {urlsplit(url).path}: {problem}. The next run goes on from here."
    )
