"""The one screen for threads and search, and the home page."""

from tests.support import logs
from tests.support.forms import form_fields
from tests.support.pages import select, texts


def test_a_row_shows_the_cause_line_and_the_outcome(asker, worker):
    asker.resolve(logs.DISK_FULL, title="The export stops")
    worker.run()
    (row,) = texts(asker.page("/threads/"), ".row")
    assert "No space left on device" in row
    assert "Accepted" in row


def test_facets_and_the_total_count_only_what_the_reader_sees(visitor, asker, worker):
    for private in (False, False, True):
        asker.ask(logs.DISK_FULL, labels=["disk"], private=private)
    worker.run()
    page = visitor.page("/threads/?q=archive")
    assert texts(page, "#total") == ["2 threads"]
    assert "disk 2" in texts(page, ".facet")


def test_a_facet_narrows_the_search(asker, worker):
    asker.ask(logs.DISK_FULL, labels=["disk"])
    asker.ask(logs.DISK_FULL)
    worker.run()
    (facet,) = select(asker.page("/threads/?q=archive"), ".facet[href*='label=disk']")
    assert texts(asker.page("/threads/" + facet["href"]), "#total") == ["1 thread"]


def test_a_snippet_shows_no_markdown_and_marks_whole_words(asker, worker):
    asker.ask("## Steps\n\nThe **libraries** in [this list](https://example.org) are old.")
    worker.run()
    page = asker.page("/threads/?q=library")
    assert texts(page, ".snippet") == ["The libraries in this list are old."]
    assert texts(page, ".snippet mark") == ["libraries"]


def test_a_wrong_filter_is_answered_under_the_search_box(asker):
    page = asker.page("/threads/?q=status:lost", 400)
    assert select(page, "#filters [name=q]")[0]["value"] == "status:lost"
    assert "status must be one of" in texts(page, "#problem")[0]


def test_switching_language_keeps_the_results(asker, worker):
    asker.resolve(logs.DISK_FULL, "Prune the old archives.")
    worker.run()
    fields = form_fields(asker.browser.post("/", {"text": logs.DISK_FULL}).text, "#preferences")
    page = asker.browser.post("/preferences/", fields | {"language": "zh-hans"}, follow=True).text
    assert select(page, "html")[0]["lang"] == "zh-hans"
    assert "Prune the old archives." in texts(page, "#results")[0]


def test_a_short_password_is_refused_in_chinese(visitor):
    fields = {"username": "ana", "password1": "x7#k", "password2": "x7#k"}
    response = visitor.browser.post("/accounts/signup/", fields, headers={"Accept-Language": "zh"})
    assert "请至少使用" in response.text
