"""What is analysed and linked again, and when. A link holds none of another thread's words."""

import json
from unittest.mock import patch

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kb.analysis import Analyzer
from kb.models import Link
from tests.support import logs
from tests.support.links import settled_links
from tests.support.people import ids

PRIVATE_WORD = "contoso"


def cannot_open(folder):
    return f"OSError: cannot open /srv/{folder}/gate.om"


@pytest.fixture
def analysed(monkeypatch):
    """The texts that the analyser is given."""
    texts = []
    analyze = Analyzer.analyze

    def watched(self, text, **options):
        texts.append(text)
        return analyze(self, text, **options)

    monkeypatch.setattr(Analyzer, "analyze", watched)
    return texts


@pytest.fixture
def import_resolved(tmp_path):
    def import_resolved(text):
        record = {
            "external_id": "1",
            "title": "Old",
            "status": "resolved",
            "posts": [{"text": text}],
        }
        (tmp_path / "threads.jsonl").write_text(json.dumps(record))
        call_command("import_threads", tmp_path / "threads.jsonl")

    return import_resolved


@pytest.fixture
def thread(asker, worker):
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    return thread


def test_a_reply_analyses_that_reply_alone(helper, thread, worker, analysed):
    helper.reply(thread, "Which disk is it?")
    worker.run()
    assert analysed == ["Which disk is it?"]


def test_an_edit_is_analysed_again(asker, thread, worker):
    question = asker.posts(thread)[0]
    asker.patch(f"threads/{thread['id']}/posts/{question['id']}/", text=logs.missing_module())
    worker.run()
    (cause,) = asker.get(f"threads/{thread['id']}/analysis/")["analysis"]["causes"]
    assert "yaml" in cause["text"]


class TestStaleLinks:
    @pytest.fixture(autouse=True)
    def earlier(self, helper, thread, worker):
        earlier = helper.resolve(logs.DISK_FULL)
        worker.run()
        return earlier

    def test_are_rebuilt_without_analysing(self, asker, thread, earlier, worker, analysed):
        assert ids(settled_links(worker, asker, thread)["results"]) == [earlier["id"]]
        assert analysed == []

    def test_are_asked_for_without_a_write(self, visitor, thread):
        with CaptureQueriesContext(connection) as queries:
            assert visitor.links(thread)["state"] == "pending"
        assert all(query["sql"].lstrip("(").startswith("SELECT") for query in queries)

    def test_are_asked_for_again_if_the_message_is_lost(self, asker, thread, earlier, worker):
        asker.links(thread)
        worker.lose_messages()
        assert ids(settled_links(worker, asker, thread)["results"]) == [earlier["id"]]

    def test_that_cannot_be_rebuilt_say_so_and_can_be_retried(self, asker, thread, worker):
        asker.links(thread)
        with patch("kb.links.ranking.find_similar", side_effect=ValueError):
            worker.run()
        assert asker.links(thread)["state"] == "failed"
        asker.post(f"threads/{thread['id']}/retry/", 202)
        worker.run()
        assert asker.links(thread)["state"] == "done"


def test_importing_an_unrelated_thread_leaves_links_fresh(asker, thread, import_resolved):
    import_resolved(logs.missing_module())
    assert asker.links(thread)["state"] == "done"


def test_importing_the_same_failure_links_to_it(asker, thread, worker, import_resolved):
    import_resolved(logs.DISK_FULL)
    (link,) = settled_links(worker, asker, thread)["results"]
    assert link["thread"]["external_id"] == "1"


class TestWordsThatAreWithdrawn:
    @pytest.fixture
    def earlier(self, helper):
        return helper.resolve("The model does not load.", title="No model")

    @pytest.fixture
    def reply(self, helper, earlier):
        return helper.reply(earlier, cannot_open(PRIVATE_WORD))

    @pytest.fixture
    def later(self, visitor, asker, reply, worker):
        later = asker.ask(cannot_open("models"))
        worker.run()
        assert PRIVATE_WORD in visitor.page(later["url"])
        return later

    def assert_quoted_nowhere(self, visitor, earlier, later):
        assert PRIVATE_WORD not in visitor.page(later["url"])
        assert PRIVATE_WORD not in str(visitor.links(later))
        assert PRIVATE_WORD not in str(visitor.matches(cannot_open("models")))
        assert PRIVATE_WORD not in str(visitor.get(f"threads/{earlier['id']}/analysis/"))

    def test_were_never_stored_in_a_link(self, later):
        assert Link.objects.exists()
        assert PRIVATE_WORD not in str(list(Link.objects.values()))

    def test_by_hiding_go_at_once(self, visitor, maintainer, earlier, reply, later):
        maintainer.post(f"threads/{earlier['id']}/posts/{reply['id']}/hide/")
        self.assert_quoted_nowhere(visitor, earlier, later)

    def test_by_editing_go_at_once(self, visitor, helper, earlier, reply, later):
        helper.patch(f"threads/{earlier['id']}/posts/{reply['id']}/", text="Never mind.")
        self.assert_quoted_nowhere(visitor, earlier, later)

    def test_come_back_when_restored(self, visitor, maintainer, earlier, reply, later, worker):
        path = f"threads/{earlier['id']}/posts/{reply['id']}/hide/"
        maintainer.post(path)
        settled_links(worker, visitor, later)
        maintainer.post(path, hidden=False)
        assert PRIVATE_WORD in str(settled_links(worker, visitor, later))

    def test_leave_a_title_that_was_made_from_them(self, asker, worker):
        thread = asker.ask(cannot_open(PRIVATE_WORD).replace("/srv/", ""))
        worker.run()
        question = asker.posts(thread)[0]
        asker.patch(f"threads/{thread['id']}/posts/{question['id']}/", text="It does not load.")
        assert asker.get(f"threads/{thread['id']}/")["title"] == "It does not load."


def test_other_peoples_private_threads_do_not_crowd_out_ones_own(asker, helper, worker):
    own = asker.resolve("OSError: No space left on device", private=True)
    for _number in range(12):
        helper.resolve(logs.DISK_FULL + "OSError: No space left on device", private=True)
    thread = asker.ask(logs.DISK_FULL + "OSError: No space left on device")
    assert ids(settled_links(worker, asker, thread)["results"]) == [own["id"]]
