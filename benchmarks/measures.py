"""What is measured. Each function gives rows of the report: a name and a figure."""

import random
import time
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.corpus import Corpus
from benchmarks.driver import Server, milliseconds, run, serving
from benchmarks.logs import build_log
from tests.support import services

Rows = Iterator[tuple[str, str]]

_REQUESTS = 100
_POSTS = 30
_JOBS = 150
_POLL_SECONDS = 0.2
_TS_RANK = """
    SELECT thread_id FROM baseline,
        CAST(replace(plainto_tsquery('english', %s)::text, '&', '|') AS tsquery) AS query
    WHERE words @@ query ORDER BY ts_rank(words, query) DESC LIMIT 5
"""
# Not request_work, which leaves all past the first 100 messages to the sweeper.
_QUEUE_JOBS = """
from issues.actions.jobs import save_with_job
from kb.tasks import process_thread
for thread in Thread.objects.filter(status="open").order_by("pk")[{start}:{end}]:
    save_with_job(thread, announce=False)
    process_thread.delay(thread.pk)
"""
_PROGRESS = (
    "SELECT (SELECT count(*) FROM issues_analysisjob), "
    "EXISTS (SELECT FROM pg_locks WHERE NOT granted)"
)


def _shown(times: tuple[float, float]) -> str:
    return "{:.0f} / {:.0f}".format(*times)


def requests_and_pages(server: Server, corpus: Corpus, size: int) -> Rows:
    chance = random.Random(1)  # noqa: S311
    pastes = [corpus.report(f"query {number}") for number in range(_REQUESTS + 10)]
    threads = [chance.randrange(1, size) for _thread in range(20)]
    for pk in threads:
        server.wait_for_links(pk)
    # Two words of a title: often common ones, which are the slow case.
    searches = [" ".join(title.split()[-2:]) for title, _text in pastes]
    cases: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
        "`match/`": [
            ("POST", "/api/v1/match/", {"json": {"text": text}}) for _title, text in pastes
        ],
        "Search page": [("GET", "/search/", {"params": {"q": words}}) for words in searches],
        "Search page, commonest word": [("GET", "/search/?q=the", {}) for _request in range(30)],
        "List page": [("GET", "/threads/", {}) for _request in range(_REQUESTS)],
        "Thread page": [("GET", f"/threads/{pk}/", {}) for pk in threads * 5],
        "Home page": [("GET", "/", {}) for _request in range(30)],
        "Triage page": [("GET", "/triage/", {}) for _request in range(30)],
    }
    for name, calls in cases.items():
        for method, path, options in calls[:10]:
            server.call(method, path, **options)
            if name == "Triage page":
                server.wait_until_idle()
        before = server.cpu_milliseconds()
        yield (
            name,
            _shown(milliseconds(lambda call: server.call(call[0], call[1], **call[2]), calls[10:])),
        )
        if name in ("List page", "Thread page"):
            yield (
                f"{name}, server CPU",
                f"{(server.cpu_milliseconds() - before) / len(calls[10:]):.0f}",
            )


def post_to_link(server: Server, corpus: Corpus) -> Rows:
    def post(text: str) -> None:
        posted.append(server.call("POST", "/api/v1/threads/", json={"text": text}).json()["id"])
        # Load the page, then poll until it has its links, as a browser does.
        page = server.call("GET", f"/threads/{posted[-1]}/")
        while page.status_code == HTTPStatus.NO_CONTENT or 'data-state="pending"' in page.text:
            time.sleep(_POLL_SECONDS)
            page = server.call("GET", f"/threads/{posted[-1]}/wait/")

    posted: list[int] = []
    yield (
        "Post to visible link",
        _shown(milliseconds(post, (corpus.report(f"post {n}")[1] for n in range(_POSTS)))),
    )
    for pk in posted:
        server.call("DELETE", f"/api/v1/threads/{pk}/")


def ts_rank(url: str, corpus: Corpus) -> Rows:
    """Time a forum's way to find similar topics: the paste's words OR-ed, over a tsvector."""
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(
            "CREATE TABLE baseline AS "
            "SELECT thread_id, to_tsvector('english', title || ' ' || text) AS words "
            "FROM issues_post JOIN issues_thread thread ON thread.id = thread_id "
            "WHERE number = 0 AND status = 'resolved';"
            "CREATE INDEX ON baseline USING gin (words); ANALYZE baseline"
        )
        pastes = [corpus.report(f"query {number}")[1] for number in range(10, 40)]
        yield (
            "`ts_rank`, the query alone",
            _shown(milliseconds(lambda text: database.execute(_TS_RANK, [text]), pastes)),
        )
        database.execute("DROP TABLE baseline")


def worker_throughput(site: Any, url: str) -> Rows:
    def waiting() -> int:
        ((jobs, is_blocked),) = database.execute(_PROGRESS)
        blocked.append(is_blocked)
        return int(jobs)

    blocked: list[bool] = []
    port = services.free_port()
    site.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}"
    with services.redis(port), psycopg.connect(url, autocommit=True) as database:
        for processes in (1, 2):
            # Other threads each time, since the worker skips most of what it has done before.
            end = processes * _JOBS
            run(site, "shell", "--command", _QUEUE_JOBS.format(start=end - _JOBS, end=end))
            with site.start(
                "celery", "--app", "kb.site.celery", "worker", "--concurrency", processes
            ):
                # Timed once the processes have started and warmed up.
                services.eventually(lambda: waiting() <= _JOBS - 20)
                blocked.clear()
                started = time.perf_counter()
                jobs = waiting()
                services.eventually(lambda: not waiting(), 600)
                yield (
                    f"Threads a second, {processes} worker",
                    f"{jobs / (time.perf_counter() - started):.1f}",
                )
    yield "Time in which either waits for a lock", f"{sum(blocked) / len(blocked):.0%}"
    del site.environment["CELERY_BROKER_URL"]


def match_command(site: Any, server: Server, corpus: Corpus) -> Rows:
    (site.folder / "build.log").write_text(corpus.report("query 0")[1])
    yield (
        "`dejalog match`, start to exit",
        _shown(milliseconds(partial(run, site, "match", "build.log", "--url"), [server.url] * 20)),
    )


def large_attachment(site: Any, corpus: Corpus) -> Rows:
    log = (build_log(20 * 1024**2).encode() * 10)[: 200 * 1024**2]
    with serving(site) as server:
        server.wait_until_idle()
        server.call("POST", "/api/v1/match/", json={"text": corpus.report("warm-up")[1]})
        Path(f"/proc/{server.pid}/clear_refs").write_text("5")  # Resets the peak.
        before = server.megabytes("VmRSS")
        started = time.perf_counter()
        file = server.call(
            "POST", "/api/v1/attachments/", files={"file": ("build.log", log)}
        ).json()
        thread = server.call("POST", "/api/v1/threads/", json={"attachments": [file["id"]]}).json()
        server.wait_for_links(thread["id"])
        yield "200 MB attachment, seconds", f"{time.perf_counter() - started:.0f}"
        yield "200 MB attachment, extra MB of memory", f"{server.megabytes('VmHWM') - before:.0f}"
        server.call("DELETE", f"/api/v1/threads/{thread['id']}/")
