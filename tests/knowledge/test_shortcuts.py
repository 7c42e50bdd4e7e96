"""What is cached or skipped for speed never changes what a reader gets."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from kb.models import LinkGeneration
from kb.pages import tally
from tests.support import logs
from tests.support.links import settled_links
from tests.support.pages import texts, url_of
from tests.support.people import ids
from tests.support.spaces import add_space


def linked(worker, person, thread):
    return ids(settled_links(worker, person, thread)["results"])


def test_a_plain_reply_rebuilds_no_links(asker, helper, worker):
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    before = LinkGeneration.objects.values_list("built", "requested").get()
    helper.reply(thread, "Which machine is it?")
    worker.run()
    assert LinkGeneration.objects.values_list("built", "requested").get() == before
    assert asker.search("machine") == [thread["id"]]


def test_a_reply_with_the_log_brings_its_links(asker, helper, worker):
    case = helper.resolve(logs.DISK_FULL)
    thread = asker.ask("It stops.")
    worker.run()
    asker.reply(thread, logs.DISK_FULL)
    assert linked(worker, asker, thread) == [case["id"]]


def test_a_reply_to_a_closed_thread_finds_a_later_fix(asker, helper, worker):
    thread = asker.edit(asker.ask(logs.DISK_FULL), status="closed")
    worker.run()
    case = helper.resolve(logs.DISK_FULL)
    worker.run()
    asker.reply(thread, "Still seeing it.")
    assert linked(worker, asker, thread) == [case["id"]]


def test_joining_a_space_brings_its_fix_even_if_a_reply_comes_first(asker, admin, worker):
    add_space(admin, "acme", private=True)
    case = admin.resolve(logs.DISK_FULL, space="acme")
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    admin.put("spaces/acme/members/ana/", role="member")
    asker.reply(thread, "Any news?")
    assert linked(worker, asker, thread) == [case["id"]]


def test_an_edited_case_is_matched_as_it_is_now(asker, worker):
    case = asker.resolve(logs.DISK_FULL)
    worker.run()
    assert asker.matches(logs.DISK_FULL)[0]["verdict"] == "same"
    question = asker.posts(case)[0]
    asker.patch(f"threads/{case['id']}/posts/{question['id']}/", text=logs.missing_module())
    worker.run()
    assert asker.matches(logs.missing_module())[0]["verdict"] == "same"


def test_a_row_follows_its_thread_and_the_readers_language(asker, maintainer):
    thread = asker.ask("Words")
    asker.page("/threads/")
    maintainer.edit(thread, assignee="mei")
    assert "Assignee: mei" in texts(asker.page("/threads/"), ".row")[0]
    asker.browser.post("/preferences/", {"language": "zh-hans"})
    assert "负责人" in texts(asker.page("/threads/"), ".row")[0]


def test_rows_take_no_query_each(asker, maintainer, worker):
    def queries():
        with CaptureQueriesContext(connection) as made:
            asker.page("/threads/")
        return len(made)

    asker.ask("Words", labels=["first"])
    for_one = queries()
    case = asker.resolve(logs.DISK_FULL, private=True)
    maintainer.edit(asker.ask("More words"), assignee="mei", priority="urgent", fixed_in="2.0")
    asker.edit(asker.ask(logs.DISK_FULL, private=True), duplicate_of=case["id"])
    worker.run()
    assert queries() == for_one


def test_previewed_duplicates_take_no_query_each(asker, maintainer, worker):
    def queries():
        worker.run()
        with CaptureQueriesContext(connection) as made:
            preview = maintainer.post("known-issues/preview/", rule="space", rule_kind="pattern")
        return len(made), preview["count"]

    case = asker.ask(logs.DISK_FULL)
    for_one, _count = queries()
    asker.edit(asker.ask(logs.DISK_FULL), duplicate_of=case["id"])
    assert queries() == (for_one, 2)


def test_a_posts_tools_follow_the_reader(visitor, asker, helper):
    page = url_of(asker.ask("Words"))
    assert texts(asker.page(page), ".post .tools a") == ["Quote", "Edit", "View as a log"]
    assert texts(helper.page(page), ".post .tools a") == ["Quote", "View as a log"]
    assert texts(visitor.page(page), ".post .tools a") == ["View as a log"]


def test_a_byline_follows_its_post_and_its_author(asker, helper, admin):
    thread = asker.ask("Words")
    reply = helper.reply(thread, "More words")
    assert texts(asker.page(url_of(thread)), ".post header .tag") == ["Asker"]
    admin.patch(f"people/{helper.user.pk}/", role="maintainer")
    assert texts(asker.page(url_of(thread)), ".post header .tag") == ["Asker", "Maintainer"]
    admin.post(f"threads/{thread['id']}/posts/{reply['id']}/hide/")
    assert texts(asker.page(url_of(thread)), ".post header .tag")[-1] == "Hidden"


def test_the_account_menu_follows_a_role(asker, admin):
    assert "Webhooks" not in texts(asker.page("/"), ".menu .item")
    admin.patch(f"people/{asker.user.pk}/", role="admin")
    assert "Webhooks" in texts(asker.page("/"), ".menu .item")


@pytest.mark.parametrize("has_worker", [False, True])
def test_kept_counts_follow_a_change_and_the_reader(
    visitor, asker, worker, monkeypatch, has_worker
):
    def totals():
        return [texts(person.page("/threads/"), "#total")[0] for person in (asker, visitor)]

    monkeypatch.setattr(tally, "_MIN_KEPT", 0)
    thread = asker.ask("Words")
    worker.run()
    assert totals() == ["1 thread", "1 thread"]
    asker.edit(thread, private=True)
    if has_worker:
        worker.run()
    assert totals() == ["1 thread", "0 threads"]
