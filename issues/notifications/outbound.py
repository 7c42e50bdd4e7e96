"""Call a URL that someone typed.

It is parsed once, and the connection goes to the very IP address that was checked.
"""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

import urllib3
from django.conf import settings
from django.utils.translation import gettext as _
from urllib3.util import Url, parse_url

_TIMEOUT = urllib3.Timeout(connect=5, read=15)
_MAX_REPLY_BYTES = 4_096
_TRANSLATED_IPV4 = ip_network("64:ff9b::/96")


class RefusedError(ValueError):
    pass


@dataclass(frozen=True)
class Reply:
    status: int
    text: str
    retry_after: int


def resolve(address: str) -> tuple[Url, str]:
    """Return a parsed URL and the allowed IP address to connect to.

    Raises RefusedError, or OSError if the name does not resolve.
    """
    try:
        url = parse_url(address)
    except urllib3.exceptions.LocationParseError:
        url = Url()
    if url.scheme not in ("http", "https") or not url.host or url.auth:
        raise RefusedError(_("Give an http or https address, without a user name."))
    host = url.host.strip("[]")
    try:
        found = [
            str(entry[4][0])
            for entry in socket.getaddrinfo(host, url.port, type=socket.SOCK_STREAM)
        ]
    except UnicodeError as error:
        raise OSError(error) from None
    if not all(is_allowed(host, ip) for ip in found):
        raise RefusedError(
            _("This is a private address. The operator can allow it in DEJALOG_WEBHOOK_ALLOW.")
        )
    # IPv4 first: IPv6 often resolves where it has no route.
    return url, min(found, key=lambda ip: ":" in ip)


def is_allowed(host: str, ip: str) -> bool:
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        translated = ip_address(address.packed[-4:]) if address in _TRANSLATED_IPV4 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    for allowed in settings.WEBHOOK_ALLOW:
        with suppress(ValueError):
            if allowed == host or address in ip_network(allowed, strict=False):
                return True
    return address.is_global and not address.is_multicast


@contextmanager
def request(
    method: str, address: str, headers: dict[str, str], body: bytes | None = None
) -> Iterator[urllib3.BaseHTTPResponse]:
    """Open a response with its body unread, following no redirect.

    Raises RefusedError or OSError.
    """
    url, ip = resolve(address)
    pool = (
        urllib3.HTTPSConnectionPool(
            ip, url.port or 443, server_hostname=url.host, assert_hostname=url.host
        )
        if url.scheme == "https"
        else urllib3.HTTPConnectionPool(ip, url.port or 80)
    )
    try:
        with pool:
            response = pool.urlopen(
                method,
                url.request_uri,
                body,
                {"Host": url.netloc or "", "User-Agent": "Dejalog", **headers},
                retries=False,
                redirect=False,
                timeout=_TIMEOUT,
                preload_content=False,
            )
            with response:
                yield response
    except urllib3.exceptions.HTTPError as error:
        raise OSError(_in_words(error)) from None


def _in_words(error: urllib3.exceptions.HTTPError) -> str:
    if isinstance(error, urllib3.exceptions.NewConnectionError):
        return _("The connection was refused, or the host cannot be reached.")
    if isinstance(error, urllib3.exceptions.TimeoutError):
        return _("No answer came in time.")
    if isinstance(error, urllib3.exceptions.SSLError):
        return _("No secure connection could be made. Check the host's certificate.")
    return _("The connection was lost.")


def post(address: str, body: bytes, headers: dict[str, str]) -> Reply:
    """Post JSON, following no redirect. Raises RefusedError or OSError."""
    with request(
        "POST", address, {"Content-Type": "application/json", **headers}, body
    ) as response:
        text = response.read(_MAX_REPLY_BYTES).decode(errors="replace")
        wait = response.headers.get("Retry-After", "")
    return Reply(response.status, text, int(wait[:5]) if wait.isdecimal() else 0)
