"""A site as real processes, and the ways the benchmarks reach it. Linux only: they read /proc."""

import math
import os
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests

from tests.support.site import Site

_IDLE_MILLISECONDS = 150
_QUIET_MILLISECONDS = 25
_SIGN_IN = """
from django.test import Client
(browser := Client()).force_login(User.objects.get(username="bench"))
print(browser.session.session_key)
"""


def site_in(folder: Path, **options: Any) -> Any:
    folder.mkdir(parents=True, exist_ok=True)
    return Site(folder, DEJALOG_RATE_LIMITS="off", **options)


def run(site: Any, *arguments: Any) -> str:
    done = site.run(*arguments, timeout=None)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return str(done.stdout)


def milliseconds(action: Callable[[Any], Any], cases: Iterable[Any]) -> tuple[float, float]:
    """Time an action on each case, and return the median and the 95th percentile."""
    times = []
    for case in cases:
        started = time.perf_counter()
        action(case)
        times.append(1_000 * (time.perf_counter() - started))
    return statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]


def cpu_milliseconds_of(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return 1_000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass
class Server:
    url: str
    pid: int
    session: requests.Session

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self.session.request(method, self.url + path, **options)
        response.raise_for_status()
        return response

    def wait_for_links(self, thread_id: int) -> None:
        while (
            state := self.call("GET", f"/api/v1/threads/{thread_id}/links/").json()["state"]
        ) == "pending":
            time.sleep(0.05)
        if state != "done":
            raise RuntimeError(f"Thread {thread_id} failed")

    def wait_until_idle(self) -> None:
        """Wait for the worker, which viewing threads sets to make their links."""
        before = -math.inf
        while (now := self.cpu_milliseconds()) - before > _IDLE_MILLISECONDS:
            before = now
            time.sleep(1)

    def wait_until_quiet(self) -> None:
        """Wait for one change to be worked off, without a request that would add to its cost."""
        before = -math.inf
        while (now := self.cpu_milliseconds()) - before > _QUIET_MILLISECONDS:
            before = now
            time.sleep(0.3)

    def cpu_milliseconds(self) -> float:
        return cpu_milliseconds_of(self.pid)

    def megabytes(self, field: str) -> float:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) / 1_024 for line in lines if line.startswith(field))


@contextmanager
def serving(site: Any) -> Iterator[Server]:
    with requests.Session() as session:
        session.trust_env = False
        session.headers["Authorization"] = f"Bearer {site.token('bench', '--role', 'admin')}"
        session.cookies["sessionid"] = run(site, "shell", "--command", _SIGN_IN).split()[-1]
        with site.serving() as process:
            yield Server(site.url, process.pid, session)
