"""Real processes, broken under load. Every acknowledged post must be there once, with its links.

Meanwhile a source is being read, and threads are being grouped and embedded.
"""

import random
import re
import resource
import signal
import socket
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import psycopg
import pytest

from tests.support import logs
from tests.support.people import ids
from tests.support.services import eventually
from tests.system.deployment import Deployment

pytestmark = pytest.mark.slow

CLUSTER = pytest.param("cluster", marks=pytest.mark.needs("PostgreSQL", "Redis"))
MODULES = ["yaml", "numpy", "onnx"]
TIME_PASSES = """
from django.utils.timezone import now
AnalysisJob.objects.filter(state="running").update(overdue_at=now())
Connection.objects.update(leased_until=None, due_at=now())
"""
COUNT_WHAT_IS_DONE = """
own = Thread.objects.filter(source="")
print(own.count(), Post.objects.filter(number=0, thread__in=own).count())
print(Thread.objects.exclude(source="").count(), Member.objects.count(), Embedding.objects.count())
"""
SOURCE_ISSUES = 12
COMPARE_WITH_A_REBUILT_INDEX = """
from django.core.management import call_command
from kb.search import counts

def contents():
    counts.update_counts()
    terms = Term.objects.exclude(threads=0).exclude(hash=counts._EDITION)
    return set(Posting.objects.values_list()), set(terms.values_list())

before = contents()
for model in (Diagnosis, Cause, IndexEntry, Posting, TermChange, Term):
    model.objects.all().delete()
call_command("reanalyze", "--no-progress")
assert before[0] and contents() == before
"""


@pytest.fixture(params=["embedded", CLUSTER])
def deployment(request, tmp_path):
    with ExitStack() as stack:
        deployment = Deployment(tmp_path, stack, request.param == "cluster")
        yield deployment
        # pytest shows this only for a test that failed.
        print(
            *re.findall(r"^\S+ \S+ (?:ERROR|CRITICAL) .*", deployment.site.log.read_text(), re.M),
            sep="\n",
        )


@contextmanager
def posting(deployment):
    """Posts until the block ends, then checks each post. Yields a way to wait for a few more."""

    def post_until_stopped():
        while not stopping.wait(0.1):
            module = random.choice(MODULES)
            posted.append(
                (
                    deployment.create(
                        "threads/", text=logs.missing_module(module), labels=["load"]
                    ),
                    module,
                )
            )

    def wait_for_posts():
        count = len(posted)
        eventually(lambda: len(posted) >= count + 6)

    fixes = {module: deployment.resolve(logs.missing_module(module))["id"] for module in MODULES}
    for number in range(SOURCE_ISSUES):
        deployment.host.add(logs.DISK_FULL, age=timedelta(days=SOURCE_ISSUES - number))
    deployment.connect_source()
    posted = []
    stopping = threading.Event()
    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(post_until_stopped) for _writer in range(2)]
        try:
            wait_for_posts()
            yield wait_for_posts
            wait_for_posts()
        finally:
            stopping.set()
    for writer in writers:
        writer.result()
    deployment.shell(TIME_PASSES)
    for thread, module in posted:
        links = deployment.links(thread)
        assert links["state"] == "done"
        assert ids(link for link in links["results"] if link["verdict"] == "same") == [
            fixes[module]
        ]
    own = len(posted) + len(fixes)
    expected = [own, own, SOURCE_ISSUES, own + SOURCE_ISSUES, own + SOURCE_ISSUES]
    eventually(lambda: deployment.shell(COUNT_WHAT_IS_DONE).split() == [*map(str, expected)], 120)


def test_kill_9_under_load(deployment):
    with posting(deployment) as wait_for_posts:
        for names in (
            (["web 0"], ["worker 0", "worker 1"])
            if deployment.is_cluster
            else (["web 0"], ["web 0"])
        ):
            for name in names:
                deployment.kill(name)
            for name in names:
                deployment.start(name)
            wait_for_posts()


@pytest.mark.parametrize("deployment", [CLUSTER], indirect=True)
def test_the_broker_and_the_database_go_away_under_load(deployment):
    with posting(deployment) as wait_for_posts:
        for how in (signal.SIGSTOP, signal.SIGKILL):
            deployment.broker.send_signal(how)
            assert [
                deployment.call("POST", "masks/", port, json={}).status_code
                for port in deployment.ports
            ] == [
                200,
                200,
            ]
            wait_for_posts()
        deployment.broker.wait()
        deployment.start_broker()
        wait_for_posts()
        with socket.create_connection(("127.0.0.1", deployment.broker_port)) as broker:
            broker.sendall(b"FLUSHALL\r\n")
            assert broker.recv(5) == b"+OK\r\n"
        with deployment.database.crashed():
            assert deployment.call("GET", "threads/").json()["code"] == "unavailable"


@pytest.mark.parametrize("deployment", [CLUSTER], indirect=True)
def test_a_worker_that_holds_a_message_outlives_the_broker(deployment):
    deployment.kill("beat")
    deployment.kill("worker 1")
    deployment.shell("from kb import tasks; tasks.sweep.apply_async(countdown=3600)")
    deployment.links(deployment.create("threads/", text="before"))
    deployment.broker.kill()
    deployment.broker.wait()
    eventually(lambda: "Connection to broker lost" in deployment.site.log.read_text())
    deployment.start_broker()
    assert deployment.links(deployment.create("threads/", text="after"))["state"] == "done"


def test_sixteen_writers_leave_the_index_as_a_rebuild_would(deployment):
    def write(number):
        chance = random.Random(number)
        statuses = []
        for turn in range(10):
            path = f"threads/{chance.choice(threads)['id']}/"
            reply = deployment.call(
                "POST", path + "posts/", json={"text": logs.missing_header(f"lib{number}{turn}.h")}
            )
            post = reply.json().get("id")
            method, route, body = chance.choice(
                [
                    ("POST", path + "accept/", {"post": post}),
                    (
                        "PATCH",
                        f"{path}posts/{post}/",
                        {"text": logs.missing_module(f"edited{number}")},
                    ),
                    ("PATCH", path, {"add_labels": [f"label-{turn}"], "private": True}),
                    (
                        "POST",
                        "threads/",
                        {"text": f"Hi @bo, like #{chance.choice(threads)['id']}\n{logs.DISK_FULL}"},
                    ),
                    ("POST", "threads/bulk/", {"threads": ids(threads), "status": "open"}),
                ]
            )
            statuses += [reply.status_code, deployment.call(method, route, json=body).status_code]
        return statuses

    threads = [deployment.create("threads/", text=logs.DISK_FULL) for _thread in range(5)]
    with ThreadPoolExecutor(16) as pool:
        assert {status for statuses in pool.map(write, range(16)) for status in statuses} == {
            200,
            201,
        }
    assert {
        deployment.links(thread)["state"]
        for thread in deployment.call("GET", "threads/?limit=200").json()["results"]
    } == {"done"}
    assert (
        sum(
            deployment.call("GET", f"threads/{thread['id']}/").json()["reply_count"]
            for thread in threads
        )
        == 160
    )
    deployment.shell(COMPARE_WITH_A_REBUILT_INDEX)
    assert not any(
        fault in deployment.site.log.read_text() for fault in ("deadlock", "is locked", "Traceback")
    )


def test_a_post_that_breaks_analysis_blocks_no_other_and_is_logged_without_its_secret(
    deployment, tmp_path
):
    (tmp_path / "poisoned").touch()
    text = "poison password=hunter22x9"
    kept = ids(deployment.call("POST", "masks/", json={"text": text}).json()["results"])
    poison = deployment.create("threads/", text=text, keep=kept)
    other = deployment.create("threads/", text="words")
    assert deployment.links(poison)["state"] == "failed"
    assert deployment.links(other)["state"] == "done"
    assert 'dejalog_analysis_backlog{state="failed"} 1.0' in deployment.call("GET", "metrics/").text
    assert "ValueError: poison password=<redacted-password>" in deployment.site.log.read_text()
    (tmp_path / "poisoned").unlink()
    deployment.create(f"threads/{poison['id']}/retry/")
    assert deployment.links(poison)["state"] == "done"


def test_a_full_disk_is_named_and_stores_nothing(deployment, tmp_path):
    """A limit on file size stands in for the disk; for PostgreSQL, a trigger does."""
    text = "".join(f"line {number}\n" for number in range(40_000))
    deployment.links(deployment.create("threads/", text="before"))
    pid = deployment.processes["web 0"].pid
    if deployment.is_cluster:
        with psycopg.connect(deployment.database, autocommit=True) as database:
            database.execute(
                "CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql "
                "AS 'BEGIN RAISE disk_full; END';"
                "CREATE TRIGGER full_disk BEFORE INSERT ON issues_event "
                "EXECUTE FUNCTION full_disk()"
            )
    else:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
        assert (
            deployment.call("POST", "attachments/", files={"file": ("a.log", text)}).status_code
            == 507
        )
    reply = deployment.call("POST", "threads/", json={"text": text})
    assert reply.status_code == 507
    assert "disk is full" in reply.json()["detail"]
    assert (
        deployment.shell(
            "print(Thread.objects.count(), Post.objects.count(), Attachment.objects.count())"
        )
        == "1 1 0\n"
    )
    assert not list(tmp_path.glob("data/attachments/*/*"))
    if not deployment.is_cluster:
        resource.prlimit(
            pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY)
        )
        assert deployment.call("POST", "threads/", json={"text": text}).status_code == 201


@pytest.mark.parametrize("deployment", [CLUSTER], indirect=True)
def test_a_rate_limit_holds_across_nodes(deployment):
    statuses = [
        deployment.call("GET", "threads/", port, {"Authorization": ""}).status_code
        for port in deployment.ports * 31
    ]
    assert statuses == [200] * 60 + [429] * 2


def gzip_bomb(size):
    packer = zlib.compressobj(1, wbits=31)
    return b"".join(packer.compress(b"a\n" * 2**19) for _megabyte in range(size)) + packer.flush()


@pytest.mark.parametrize("deployment", ["embedded"], indirect=True)
def test_hostile_input_is_refused_or_tamed_under_a_memory_cap(deployment):
    def status(path, **options):
        return deployment.call("POST", path, **options).status_code

    def megabytes(field):
        with open(f"/proc/{pid}/status") as facts:  # noqa: PTH123
            return next(int(line.split()[1]) // 1024 for line in facts if line.startswith(field))

    as_json = {"Content-Type": "application/json"}
    pid = deployment.processes["web 0"].pid
    deployment.resolve(logs.DISK_FULL)
    cap = (megabytes("VmData") + 500) * 2**20
    resource.prlimit(pid, resource.RLIMIT_DATA, (cap, cap))

    assert (
        status("match/", data=b"x" * (130 * 2**20), headers={"Content-Type": "text/plain"}) == 413
    )
    assert status("match/", data=b"[" * 40_000, headers=as_json) == 400
    assert (
        status("match/", data=b'{"exclude": [' + b"[]," * 30_000_000 + b"[]]}", headers=as_json)
        == 400
    )
    assert status("attachments/", files={"file": ("bomb.gz", gzip_bomb(1_000))}) == 413
    picture = b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", 60_000, 60_000) + bytes(40)
    assert status("attachments/", files={"file": ("huge.png", picture)}) == 413
    assert (
        status("known-issues/preview/", json={"rule": "(a{1000}){1000}", "rule_kind": "pattern"})
        == 400
    )
    deployment.create("known-issues/", title="t", fix="f", rule="(a+)+b$", rule_kind="pattern")
    assert (
        status("threads/", json={"text": "x", "labels": [str(number) for number in range(10_000)]})
        == 400
    )
    for text in (
        "> " * 20_000 + "谢谢",
        "[谢谢" * 16_000,
        "*谢谢 **a " * 5_000,
        "- " * 20_000 + "谢谢",
        "a" * 2_000_000,
        "@a." * 600_000,
    ):
        thread = deployment.create("threads/", text=text)
        assert deployment.links(thread)["state"] == "done"
        assert deployment.call("GET", f"../../threads/{thread['id']}/").ok
    assert "Traceback" not in deployment.site.log.read_text()
