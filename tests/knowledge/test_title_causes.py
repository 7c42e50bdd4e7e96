"""A report whose error stands in its title alone."""

import pytest

from tests.support import logs

ERROR = "ModuleNotFoundError: No module named 'yaml'"
STORY = "I see this whenever I start the service. Any ideas?"


def causes_of(person, thread):
    causes = person.get(f"threads/{thread['id']}/analysis/")["analysis"]["causes"]
    return [(cause["line"], cause["text"]) for cause in causes]


@pytest.fixture
def thread(asker, worker):
    thread = asker.ask(STORY, title=f"[Bug]: {ERROR}")
    worker.run()
    return thread


def test_the_error_in_a_title_is_the_cause(asker, thread):
    assert causes_of(asker, thread) == [(0, ERROR)]


def test_the_page_says_where_it_stands(asker, thread):
    assert "In the title" in asker.page(thread["url"])


def test_a_log_with_that_error_finds_the_thread(asker, worker):
    solved = asker.resolve(STORY, title=ERROR)
    worker.run()
    (match,) = asker.matches(logs.missing_module())
    assert (match["thread"]["id"], match["verdict"]) == (solved["id"], "same")


def test_a_new_title_takes_the_cause_away(asker, worker, thread):
    asker.edit(thread, title="The service does not start")
    worker.run()
    assert causes_of(asker, thread) == []


def test_a_clear_cause_in_the_text_comes_before_the_title(visitor):
    analysis = visitor.post("analyze/", text=logs.DISK_FULL, title=ERROR)
    assert [cause["line"] for cause in analysis["causes"]] == [2]


def test_a_title_that_only_says_that_something_failed_is_no_cause(visitor):
    assert visitor.post("analyze/", text=STORY, title="Nightly export failed")["causes"] == []
