import argparse
import codecs
import json
import os
import sys
import time
from enum import IntEnum
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from kb.client.display import describe, has_found, printable
from kb.client.markdown import markdown_summary
from kb.client.secrets import Masker, secret_values
from kb.client.unpacking import DAMAGE, Body, LimitError, masked_body, masked_bundle

_MAX_TRIES = 3
_TIMEOUT_SECONDS = 120
_MAX_WAIT_SECONDS = 60
_WORTH_RETRYING = (429, 502, 503, 504)
_BAD_INPUT = (400, 413, 415)
_EXIT_CODES = (
    "Exit codes: 0, an earlier case or a known issue; 1, neither; 2, wrong input; "
    "3, the server failed or refused."
)


class Exit(IntEnum):
    FOUND = 0
    NOT_FOUND = 1
    INPUT = 2
    SERVER = 3


class ClientError(Exception):
    def __init__(self, code: Exit, message: str) -> None:
        super().__init__(message)
        self.code = code


class _NoRedirects(HTTPRedirectHandler):
    """Refuse redirects, which would turn the POST into a GET and could leak the token."""

    def redirect_request(self, *args: Any) -> None:
        return None


def main(arguments: list[str]) -> int:
    options = _options(arguments)
    masker = Masker(
        [*secret_values(os.environ), *secret_values({"TOKEN": options.token})], options.encoding
    )
    try:
        log = _read(options.files, masker)
        for name in log.unopened:
            _warn(
                f"Cannot open {name} here, so the values of secret variables are not masked in it."
            )
        answer = _post(options, f"match/?{urlencode(_place(options))}", log)
        answer |= _report(options, log, masker)
        if options.summary:
            _append(options.summary, markdown_summary(answer))
    except ClientError as error:
        _warn(str(error))
        return error.code
    text = (
        json.dumps(answer, indent=2) if options.json else describe(answer, colour=_wants_colour())
    )
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))
    return Exit.FOUND if has_found(answer) else Exit.NOT_FOUND


def _warn(message: str) -> None:
    print(f"dejalog match: {printable(message)}", file=sys.stderr)


def _place(options: argparse.Namespace) -> dict[str, str]:
    return {"space": options.space} if options.space else {}


def _report(options: argparse.Namespace, log: Body, masker: Masker) -> dict[str, Any]:
    """Do what --post or --record asks, and return what that adds to the answer."""
    query = {
        **_place(options),
        "labels": [masker.mask_text(label) for label in options.label],
        "private": options.private,
        "link": masker.mask_text(options.link),
    }
    if options.post:
        query["title"] = masker.mask_text(options.title)
        return {"posted": _post(options, f"occurrences/?{urlencode(query, doseq=True)}", log)}
    if options.record:
        query["version"] = masker.mask_text(options.version)
        query["branch"] = masker.mask_text(options.branch)
        return {"recorded": _post(options, f"runs/?{urlencode(query, doseq=True)}", log)}
    return {}


def _append(name: str, text: str) -> None:
    try:
        with Path(name).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        _warn(f"Cannot write the summary to {name}: {error.strerror}.")


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "dejalog match", description="Ask a server about logs or test reports.", epilog=_EXIT_CODES
    )
    parser.add_argument(
        "files",
        nargs="*",
        metavar="file",
        help="logs, JUnit reports or archives; - or nothing reads standard input",
    )
    parser.add_argument(
        "--encoding",
        type=_encoding,
        help="of the log, such as big5; by default the server finds it",
    )
    parser.add_argument(
        "--url", default=os.environ.get("DEJALOG_URL", ""), help="default: DEJALOG_URL"
    )
    parser.add_argument(
        "--token",
        default=os.environ.get("DEJALOG_TOKEN", "").strip(),
        help="default: DEJALOG_TOKEN",
    )
    parser.add_argument("--space", default="", help="look only there, and report there")
    parser.add_argument("--json", action="store_true", help="print the server's reply")
    parser.add_argument("--summary", metavar="FILE", help="add a summary in Markdown to this file")
    reporting = parser.add_mutually_exclusive_group()
    reporting.add_argument(
        "--record",
        action="store_true",
        help="record each distinct failure; only a new one or a regression opens a thread",
    )
    reporting.add_argument(
        "--post",
        action="store_true",
        help="open a thread, or add to the open one with this failure",
    )
    parser.add_argument("--title", default="", help="of a new thread")
    parser.add_argument(
        "--label", action="append", default=[], help="of a new thread; may be repeated"
    )
    parser.add_argument("--private", action="store_true", help="post to a private thread")
    parser.add_argument("--link", default="", help="the address of the job that failed")
    parser.add_argument("--version", default="", help="of the tested software, with --record")
    parser.add_argument("--branch", default="", help="with --record")
    options = parser.parse_intermixed_args(arguments)
    options.files = list(dict.fromkeys(options.files)) or ["-"]
    if urlsplit(options.url).scheme not in ("http", "https"):
        parser.error("give the site's address, with http:// or https://, in --url or DEJALOG_URL")
    if (options.post or options.record) and not options.token:
        # A fork's pull request gets no secrets, and its author still wants the matches.
        _warn("Nothing is reported, since that needs --token or DEJALOG_TOKEN.")
        options.post = options.record = False
    if "-" in options.files and sys.stdin.isatty():
        parser.error("name a log file, or pipe one in")
    return options


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"{name} is not a known encoding") from None
    return codecs.lookup(name).name


def _read(names: list[str], masker: Masker) -> Body:
    files = {name: _bytes_of(name) for name in names}
    try:
        if len(files) == 1:
            log = masked_body(files[names[0]], names[0], masker)
        else:
            log = masked_bundle(files, masker)
    except LimitError as error:
        raise ClientError(Exit.INPUT, str(error)) from None
    except DAMAGE as error:
        raise ClientError(Exit.INPUT, f"Cannot read {names[0]}: {error}.") from None
    if not log.data.strip() or not any(data.strip() for data in files.values()):
        raise ClientError(Exit.INPUT, "The log is empty.")
    return log


def _bytes_of(name: str) -> bytes:
    try:
        return sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ClientError(Exit.INPUT, f"Cannot read {name}: {reason}.") from None


def _post(options: argparse.Namespace, route: str, log: Body) -> dict[str, Any]:
    """Post a log and return the reply. All tries share one key, so a retry cannot post twice."""
    content_type = (
        f"{log.content_type}; charset={options.encoding}" if options.encoding else log.content_type
    )
    headers = {"Content-Type": content_type, "Idempotency-Key": os.urandom(16).hex()}
    if options.token:
        headers["Authorization"] = f"Bearer {options.token}"
    request = Request(f"{options.url.rstrip('/')}/api/v1/{route}", log.data, headers)  # noqa: S310
    for tries_left in reversed(range(_MAX_TRIES)):
        try:
            with build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as response:
                return dict(json.load(response))
        except HTTPError as error:
            if error.code not in _WORTH_RETRYING or not tries_left:
                raise ClientError(
                    Exit.INPUT if error.code in _BAD_INPUT else Exit.SERVER, _refusal(error)
                ) from None
            wait = error.headers.get("Retry-After", "")
            time.sleep(min(int(wait) if wait.isdecimal() else 1, _MAX_WAIT_SECONDS))
        except (OSError, HTTPException) as error:
            if not tries_left:
                raise ClientError(
                    Exit.SERVER, f"Cannot reach {options.url}: {getattr(error, 'reason', error)}"
                ) from None
            time.sleep(0.5)
        except (ValueError, TypeError):
            break
    raise ClientError(Exit.SERVER, f"{options.url} did not answer as Dejalog does.")


def _refusal(error: HTTPError) -> str:
    if moved := error.headers.get("Location"):
        return f"The server points to {moved}. Change --url."
    try:
        return str(json.load(error)["detail"])
    except (ValueError, KeyError, TypeError):
        return f"The server answered {error.code} {error.reason}."


def _wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")
