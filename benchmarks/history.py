"""Measure server CPU on a real tracker, beside another version of Dejalog in the same run."""

import gzip
import json
import random
import resource
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.driver import Server, run, serving, site_in

Figures = dict[str, float]

_PASTES = 60
_THREADS = 20
_REPLIES = 12
_ROUNDS = 3


@dataclass(frozen=True)
class History:
    """A file in the import format, less some reports that are kept back to be asked."""

    stored: list[dict[str, Any]]
    pastes: list[str]

    @classmethod
    def read(cls, path: Path) -> "History":
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        threads = [json.loads(line) for line in data.splitlines() if line.strip()]
        masters = {thread.get("duplicate_of") for thread in threads}
        askable = [
            number
            for number, thread in enumerate(threads)
            if thread["posts"][0]["text"].strip() and thread["external_id"] not in masters
        ]
        asked = random.Random(1).sample(askable, _PASTES * (_ROUNDS + 1))  # noqa: S311
        stored = [thread for number, thread in enumerate(threads) if number not in set(asked)]
        return cls(stored, [threads[number]["posts"][0]["text"] for number in asked])


def compare(history: History, folder: Path, commands: dict[str, Path]) -> dict[str, Figures]:
    """Return each version's figures. They take turns, so that a noisy machine slows both alike."""
    sites = {name: site_in(folder / name, programs=path.parent) for name, path in commands.items()}
    figures: dict[str, Figures] = {name: defaultdict(float) for name in sites}
    for name, site in sites.items():
        figures[name]["Import, seconds"] = _import_seconds(site, history)
    with ExitStack() as running:
        servers = {name: running.enter_context(serving(site)) for name, site in sites.items()}
        for round_number in range(_ROUNDS + 1):
            pastes = history.pastes[round_number :: _ROUNDS + 1]
            for name, server in servers.items():
                for path, milliseconds in _one_round(server, history, pastes):
                    # The first round warms up.
                    figures[name][path] += milliseconds / _ROUNDS if round_number else 0
    return figures


def _import_seconds(site: Any, history: History) -> float:
    """Import the history, unless the folder was kept, and return the CPU that it took."""
    record = site.folder / "import-seconds"
    if not record.exists():
        lines = (json.dumps(thread) + "\n" for thread in history.stored)
        (site.folder / "threads.jsonl").write_text("".join(lines))
        run(site, "setup")
        before = _childrens_seconds()
        run(site, "import_threads", "threads.jsonl")
        record.write_text(str(_childrens_seconds() - before))
    return float(record.read_text())


def _childrens_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _one_round(server: Server, history: History, pastes: list[str]) -> Iterator[tuple[str, float]]:
    def id_of(thread: dict[str, Any]) -> int:
        query = {"external_id": thread["external_id"]}
        return int(server.call("GET", "/api/v1/threads/", params=query).json()["results"][0]["id"])

    def match(text: str) -> None:
        server.call("POST", "/api/v1/match/", json={"text": text})

    def reply(text: str) -> None:
        server.call("POST", f"/api/v1/threads/{longest}/posts/", json={"text": text})
        server.wait_until_quiet()

    viewed = [id_of(one) for one in random.Random(2).sample(history.stored, _THREADS)]  # noqa: S311
    longest = id_of(max(history.stored, key=lambda thread: len(thread["posts"])))
    for pk in (*viewed, longest):
        server.wait_for_links(pk)
    replies = [post["text"] for one in history.stored for post in one["posts"][1:2]]
    short_replies = [text for text in replies if 0 < len(text.strip()) < 500][:_REPLIES]
    pages = [f"/threads/{pk}/" for pk in viewed]
    yield "`match/`", _cost(server, match, pastes)
    yield "Thread page", _cost(server, lambda path: server.call("GET", path), pages * 3)
    yield "List page", _cost(server, lambda path: server.call("GET", path), ["/threads/"] * 40)
    yield "A reply to the longest thread", _cost(server, reply, short_replies)


def _cost(server: Server, action: Callable[[str], Any], cases: Sequence[str]) -> float:
    server.wait_until_quiet()
    before = server.cpu_milliseconds()
    for case in cases:
        action(case)
    return (server.cpu_milliseconds() - before) / len(cases)
