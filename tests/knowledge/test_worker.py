from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from django.db import OperationalError, connection
from django.db.models import F
from django.utils import timezone

from issues.actions import jobs
from issues.models import AnalysisJob, Post, Thread
from kb import tasks
from kb.links import ranking
from kb.models import IndexEntry, Posting, Term
from kb.pipeline import indexing, linking, reading
from kb.search import counts
from tests.support import logs
from tests.support.people import Person, ids


def sweep_later():
    AnalysisJob.objects.update(overdue_at=timezone.now())
    tasks.sweep()


def index_contents():
    postings = set(Posting.objects.values_list("term", "thread", "weight"))
    terms = Term.objects.exclude(threads=0).exclude(hash=counts._EDITION)
    return postings, set(terms.values_list("hash", "threads"))


def test_pending_failed_and_no_match_are_shown_differently(asker, worker):
    def shown():
        page = asker.page(thread["url"])
        phrases = [
            phrase
            for phrase in ("Reading the log", "analysis failed", "No similar case")
            if phrase in page
        ]
        return asker.links(thread)["state"], phrases

    thread = asker.ask(logs.DISK_FULL)
    assert shown() == ("pending", ["Reading the log"])
    with patch("kb.analysis.Analyzer.analyze", side_effect=ValueError):
        worker.run()
    sweep_later()
    assert shown() == ("failed", ["analysis failed"])
    assert asker.post(f"threads/{thread['id']}/retry/", 202)["state"] == "pending"
    worker.run()
    assert shown() == ("done", ["No similar case"])


def test_a_post_and_its_pending_work_commit_together(asker, worker):
    with patch("issues.actions.threads.add_labels", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        asker.ask("question")
    assert Post.objects.count() == 0
    assert AnalysisJob.objects.count() == 0
    assert worker.lose_messages() == []


def test_the_sweeper_replaces_a_lost_message_once_it_is_overdue(asker, worker):
    earlier = asker.resolve(logs.DISK_FULL)
    thread = asker.ask(logs.DISK_FULL)
    worker.lose_messages()
    tasks.sweep()
    assert worker.lose_messages() == []
    sweep_later()
    worker.run()
    assert ids(asker.links(thread)["results"]) == [earlier["id"]]
    assert not AnalysisJob.objects.exists()


def test_a_database_fault_is_tried_again_by_itself(asker, worker):
    thread = asker.ask(logs.DISK_FULL)
    with patch("kb.pipeline.indexing.store", side_effect=OperationalError):
        worker.run()
    assert asker.links(thread)["state"] == "pending"
    sweep_later()
    worker.run()
    assert asker.links(thread)["state"] == "done"


def test_a_database_fault_does_not_wait_as_long_as_a_dead_worker(asker, worker):
    thread = asker.ask(logs.DISK_FULL)
    with patch("kb.pipeline.indexing.store", side_effect=OperationalError):
        worker.run()
    AnalysisJob.objects.update(overdue_at=F("overdue_at") - jobs.QUEUE_PATIENCE)
    tasks.sweep()
    worker.run()
    assert asker.links(thread)["state"] == "done"


def test_a_post_that_kills_its_worker_is_given_up_on(asker, worker):
    thread = asker.ask(logs.DISK_FULL)
    for _ in range(jobs.MAX_ATTEMPTS):
        assert asker.links(thread)["state"] == "pending"
        with (
            patch("kb.analysis.Analyzer.analyze", side_effect=SystemExit),
            pytest.raises(SystemExit),
        ):
            worker.run()
        sweep_later()
    assert asker.links(thread)["state"] == "failed"


def test_doing_the_work_again_changes_nothing(asker, worker):
    asker.resolve(logs.DISK_FULL)
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    index_before = index_contents()
    links_before = asker.links(thread)
    tasks.process_thread(thread["id"])
    asker.post(f"threads/{thread['id']}/retry/", 202)
    worker.run()
    assert index_contents() == index_before
    assert asker.links(thread) == links_before


def test_a_slow_worker_neither_overwrites_nor_settles_newer_work(asker, worker):
    thread = asker.ask("question")
    stale = reading.read_thread(Thread.objects.get())
    asker.reply(thread, logs.DISK_FULL)
    jobs.settle(stale.thread)
    assert asker.links(thread)["state"] == "pending"
    worker.run()
    indexing.store(stale)
    linking.link(stale.thread.pk)
    assert asker.search("nightly") == [thread["id"]]


def test_concurrent_writers_leave_the_index_as_a_rebuild_would(asker, worker):
    shared = asker.ask(logs.DISK_FULL)
    people = [Person(f"writer{number}") for number in range(6)]

    def write(person):
        try:
            for text in (
                logs.missing_module(person.user.name),
                logs.missing_header(person.user.name),
            ):
                tasks.process_thread(person.resolve(text)["id"])
                person.reply(shared, text)
                tasks.process_thread(shared["id"])
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(write, people))
    assert not AnalysisJob.objects.exists()
    assert asker.get(f"threads/{shared['id']}/")["reply_count"] == 12
    incremental = index_contents()
    IndexEntry.objects.all().delete()
    assert index_contents() == (set(), set())
    for thread in Thread.objects.all():
        indexing.store(reading.read_thread(thread))
    assert index_contents() == incremental


def test_a_thread_resolved_while_another_is_being_linked_is_not_missed(asker, helper, worker):
    def find_then_resolve(*arguments, **options):
        found = find(*arguments, **options)
        if not fixes:
            fixes.append(helper.resolve(logs.DISK_FULL))
            tasks.process_thread(fixes[0]["id"])
        return found

    asker.resolve(logs.missing_module())
    worker.run()
    thread = asker.ask(logs.DISK_FULL)
    find = ranking.find_similar
    fixes = []
    with patch("kb.links.ranking.find_similar", find_then_resolve):
        worker.run()
    asker.links(thread)
    worker.run()
    assert ids(asker.links(thread)["results"]) == ids(fixes)
