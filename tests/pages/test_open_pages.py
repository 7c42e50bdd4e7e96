"""An open thread page asks whether it is out of date."""

import pytest

from tests.support import logs
from tests.support.links import settled_links
from tests.support.pages import select, url_of


@pytest.fixture
def thread(asker, worker):
    thread = asker.ask(logs.DISK_FULL)
    settled_links(worker, asker, thread)
    return thread


def open_page(person, thread):
    """Return a function that polls as the page does, and says whether there is news."""
    (timeline,) = select(person.page(url_of(thread)), "#timeline")
    query = {"seen": timeline["data-stamp"]}
    return lambda: person.browser.get(timeline["data-wait"], query).status_code != 204


def test_an_unchanged_thread_has_no_news(asker, thread):
    assert not open_page(asker, thread)()


def test_a_reply_is_news(asker, helper, thread):
    has_news = open_page(asker, thread)
    helper.reply(thread, "Which disk?")
    assert has_news()


def test_a_newly_resolved_case_is_news(asker, helper, worker, thread):
    has_news = open_page(asker, thread)
    helper.resolve(logs.DISK_FULL)
    settled_links(worker, asker, thread)
    assert has_news()


def test_an_internal_note_is_news_to_maintainers_alone(asker, maintainer, worker, thread):
    settled_links(worker, maintainer, thread)
    polls = [open_page(person, thread) for person in (asker, maintainer)]
    maintainer.reply(thread, "Between us", internal=True)
    worker.run()
    assert [has_news() for has_news in polls] == [False, True]
