"""Answering from the triage page."""

import pytest

from tests.support import logs
from tests.support.forms import form_fields
from tests.support.links import settled_links
from tests.support.pages import texts


@pytest.fixture
def case(helper):
    return helper.resolve(logs.DISK_FULL, "Prune the old archives.")


@pytest.fixture
def thread(case, asker, maintainer, worker):
    thread = asker.ask(logs.DISK_FULL)
    settled_links(worker, maintainer, thread)
    return thread


def open_preview(person, thread):
    """Return a function that presses a button of the preview."""
    url = f"/triage/{thread['id']}/"
    fields = form_fields(person.page(url), "#answer")
    return lambda **pressed: person.browser.post(url, fields | pressed)


def test_the_suggested_fix_is_sent_with_the_typed_words(asker, maintainer, case, thread):
    open_preview(maintainer, thread)(text="Hello!", case=case["id"])
    reply = asker.posts(thread)[-1]["text"]
    assert reply.startswith("Hello!")
    assert "Prune the old archives." in reply


def test_a_thread_is_closed_as_a_duplicate_of_the_suggested_case(maintainer, case, thread):
    open_preview(maintainer, thread)(duplicate_of=case["id"])
    assert maintainer.get(f"threads/{thread['id']}/")["duplicate_of"] == case["id"]


def test_a_stale_preview_does_not_undo_a_resolution(asker, maintainer, case, thread):
    press = open_preview(maintainer, thread)
    asker.post(f"threads/{thread['id']}/accept/", post=asker.reply(thread, "Fixed it.")["id"])
    assert texts(press(duplicate_of=case["id"]).text, ".errorlist")
    assert asker.get(f"threads/{thread['id']}/")["status"] == "resolved"


def test_only_mine_changes_the_counts(asker, maintainer, thread):
    maintainer.edit(asker.ask("Another"), assignee="mei")
    assert texts(maintainer.page("/triage/"), ".tabs .tag")[0] == "2"
    assert texts(maintainer.page("/triage/?assignee=mei"), ".tabs .tag")[0] == "1"


def test_a_wrong_filter_is_answered_on_the_triage_page(maintainer):
    page = maintainer.browser.get("/triage/?priority=highest", follow=True).text
    assert "highest" in texts(page, "[data-refusal]")[0]
    assert texts(page, "h1") == ["Triage"]
