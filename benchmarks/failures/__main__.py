"""Time the failure pages on both databases: `make bench-failures`. It prints a Markdown table."""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import requests

from benchmarks.driver import milliseconds, run, site_in
from tests.support import services
from tests.support.site import CHECKOUT

_REQUESTS = 5
_PATHS = {
    "List of failures": "/failures/",
    "By people": "/failures/?sort=people",
    "By last seen": "/failures/?sort=last_seen",
    "Regressed only": "/failures/?state=regressed",
    "Of one version": "/failures/?version=8.3",
    "`failures/` in the API": "/api/v1/failures/",
    "The commonest failure": "/failures/1/",
    "The hundredth": "/failures/100/",
    "Insights, twelve weeks": "/insights/",
    "Insights, all time": "/insights/?since=2000-01-01",
}


def times_on(site: Any, size: int) -> list[float]:
    """Return each page's median time, for a visitor, from whom private threads must be kept."""
    run(site, "setup")
    run(site, "shell", "--command", f"from benchmarks.failures.rows import fill; fill({size})")
    with site.serving(), requests.Session() as session:
        session.trust_env = False

        def load(path: str) -> None:
            session.get(site.url + path).raise_for_status()

        return [milliseconds(load, [path] * _REQUESTS)[0] for path in _PATHS.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    size = parser.parse_args().size
    paths = {"PYTHONPATH": str(CHECKOUT)}
    with tempfile.TemporaryDirectory(prefix="dejalog-benchmark-") as scratch:
        on_sqlite = times_on(site_in(Path(scratch, "sqlite"), **paths), size)
        with services.postgres() as url:
            on_postgresql = times_on(site_in(Path(scratch, "pg"), DATABASE_URL=url, **paths), size)
    print("| Median milliseconds | SQLite | PostgreSQL |\n| --- | --- | --- |")
    for name, first, second in zip(_PATHS, on_sqlite, on_postgresql, strict=True):
        print(f"| {name} | {first:.0f} | {second:.0f} |")


if __name__ == "__main__":
    main()
