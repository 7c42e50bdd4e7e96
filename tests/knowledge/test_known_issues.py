import tomllib

import pytest
from django.core.management import call_command

from kb.known_issues.articles import STARTER_FILE
from tests.support import logs
from tests.support.people import ids

ARTICLE = {
    "title": "Archive volume fills up",
    "fix": "Prune it.",
    "rule_kind": "pattern",
    "rule": r"block \d+ of the archive",
}


def hits(person, text):
    return ids(person.post("match/", text=text)["known_issues"])


@pytest.fixture
def resolved(asker, worker):
    thread = asker.resolve(logs.missing_module(), "Add PyYAML.")
    worker.run()
    return thread


@pytest.fixture
def article(maintainer, resolved):
    return maintainer.post(
        "known-issues/", 201, thread=resolved["id"], cause="A slim image.", fixed_in="2.1"
    )


def test_a_resolved_thread_becomes_a_published_article(visitor, resolved, article):
    assert article["fix"] == "Add PyYAML."
    assert article["thread"] == resolved["id"]
    assert article["published"] is True
    assert "A slim image." in visitor.page(article["url"])


def test_an_article_needs_a_maintainer_and_a_resolved_thread(asker, maintainer, resolved, worker):
    unresolved = asker.ask(logs.missing_module(home="/opt"))
    worker.run()
    asker.post("known-issues/", 403, thread=resolved["id"])
    maintainer.post("known-issues/", 400, thread=unresolved["id"])


def test_an_article_hits_only_the_failure_of_its_thread(visitor, article):
    assert hits(visitor, logs.missing_module(home="/data")) == [article["id"]]
    assert hits(visitor, logs.missing_module("numpy")) == []


def test_a_new_article_stands_above_the_matches(visitor, asker, maintainer, resolved, worker):
    older = asker.ask(logs.missing_module(home="/opt"))
    worker.run()
    article = maintainer.post("known-issues/", 201, thread=resolved["id"])
    assert ids(asker.links(older)["known_issues"]) == [article["id"]]
    thread_page = asker.page(older["url"])
    lookup_page = visitor.browser.post("/", {"text": logs.missing_module()}).text
    for page in (thread_page, lookup_page):
        assert page.index(f"/known-issues/{article['id']}/") < page.index("Earlier cases")


def test_an_article_is_found_by_its_words(visitor, article):
    assert ids(visitor.get("known-issues/", q="slim images")["results"]) == [article["id"]]
    assert visitor.get("known-issues/", q="cuda")["results"] == []
    for path in ("/search/?q=slim", "/known-issues/?q=slim"):
        assert f"/known-issues/{article['id']}/" in visitor.page(path)


@pytest.fixture
def draft(maintainer, worker):
    """An article made from a private thread."""
    thread = maintainer.resolve(
        logs.DISK_FULL, "Ask the customer, Initrode, to prune.", private=True
    )
    worker.run()
    return maintainer.post("known-issues/", 201, thread=thread["id"], published=True)


def test_an_article_from_a_private_thread_starts_as_a_draft(visitor, draft):
    path = f"known-issues/{draft['id']}/"
    visitor.get(path, 404)
    visitor.get(path + "history/", 404)
    visitor.page(draft["url"], 404)
    assert hits(visitor, logs.DISK_FULL) == []
    assert visitor.get("known-issues/")["results"] == []
    assert f"/{path}" not in visitor.page("/search/?q=prune")


def test_publishing_a_draft_reveals_neither_its_thread_nor_its_history(visitor, maintainer, draft):
    path = f"known-issues/{draft['id']}/"
    article = maintainer.patch(path, fix="Prune.", published=True)
    assert hits(visitor, logs.DISK_FULL) == [article["id"]]
    assert visitor.get(path)["thread"] is None
    assert len(visitor.get(path + "history/")["results"]) == 1
    assert len(maintainer.get(path + "history/")["results"]) == 2
    assert "Initrode" not in visitor.page(article["url"])
    assert "Initrode" in maintainer.page(article["url"])


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("pattern", r"No space left"),
        ("signature", logs.DISK_FULL.splitlines()[1].replace("8812", "7")),
    ],
)
def test_a_preview_shows_the_threads_that_a_rule_hits(asker, maintainer, worker, kind, rule):
    hit = asker.ask(logs.DISK_FULL)
    asker.ask(logs.missing_module())
    worker.run()
    preview = maintainer.post("known-issues/preview/", rule_kind=kind, rule=rule)
    assert preview["count"] == 1
    assert ids(preview["threads"]) == [hit["id"]]
    asker.post("known-issues/preview/", 403, rule=rule)
    page = maintainer.browser.post(
        "/known-issues/new/", ARTICLE | {"rule_kind": kind, "rule": rule, "preview": ""}
    ).text
    assert "hits 1 thread" in page
    assert maintainer.get("known-issues/")["results"] == []


def test_articles_are_written_and_edited_in_the_browser(asker, maintainer):
    markup = "<marquee>"
    url = maintainer.browser.post(
        "/known-issues/new/", ARTICLE | {"title": markup, "published": "on"}
    ).url
    refused = maintainer.browser.post(f"{url}edit/", ARTICLE | {"fix": "Kept words", "rule": "("})
    assert refused.status_code == 400
    assert "Kept words" in refused.text
    maintainer.browser.post(
        f"{url}edit/", ARTICLE | {"fix": f"Newer {markup} password=hunter22x", "published": "on"}
    )
    page = asker.page(url)
    assert "Newer" in page
    assert "Prune it." in page
    assert markup not in page
    assert "hunter22x" not in page


def test_a_member_cannot_write_or_edit_an_article(asker, maintainer):
    url = maintainer.browser.post("/known-issues/new/", ARTICLE | {"published": "on"}).url
    asker.page(f"{url}edit/", 403)
    asker.page("/known-issues/new/", 403)
    asker.patch(url[1:], 403, fix="Mine")


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rule": "(a"}, "not an RE2 pattern"),
        ({"rule": r"(a)\1"}, "not an RE2 pattern"),
        ({"rule": "a*"}, "every text"),
        ({"rule": r"\pL{900}"}, "too complex"),
        ({"rule": "x" * 501}, "500"),
        ({"fix": " "}, "may not be empty"),
    ],
)
def test_a_bad_article_is_refused(maintainer, change, named):
    assert named in maintainer.post("known-issues/", 400, **(ARTICLE | change))["detail"]


def test_a_backtracking_pattern_cannot_stall_a_match(maintainer):
    maintainer.post("known-issues/", 201, **(ARTICLE | {"rule": "(a+)+b"}))
    assert hits(maintainer, "a" * 100_000) == []


def test_the_starter_set_is_optional_cited_and_hits_its_own_examples(visitor, maintainer):
    call_command("setup", "--demo")
    assert visitor.get("known-issues/")["results"] == []
    call_command("load_known_issues")
    for entry in tomllib.loads(STARTER_FILE.read_text()).values():
        (hit,) = visitor.post("match/", text=entry["example"])["known_issues"]
        assert hit["fix"] == entry["fix"]
        assert hit["source_url"] == entry["source"]
        assert "not verified" in visitor.page(hit["url"])
    maintainer.patch(f"known-issues/{hit['id']}/", published=False)
    call_command("load_known_issues")
    assert hits(visitor, entry["example"]) == []
