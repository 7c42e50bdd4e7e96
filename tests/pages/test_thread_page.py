"""The thread page: the answer first, fields at the side, and the reply box."""

from tests.support import logs
from tests.support.forms import form_fields
from tests.support.links import give_feedback, settled_links
from tests.support.pages import select, texts, url_of


def test_the_best_earlier_fix_stands_above_the_conversation(asker, helper, worker):
    helper.resolve(logs.DISK_FULL, "Prune the old archives.")
    thread = asker.ask(logs.DISK_FULL)
    settled_links(worker, asker, thread)
    (finding,) = texts(asker.page(url_of(thread)), "#summary .finding")
    assert finding.index("No space left") < finding.index("Prune the old archives.")


def test_reply_with_this_case_quotes_its_fix_and_mentions_nobody(asker, helper, worker):
    case = helper.resolve(logs.DISK_FULL, "Ask @mei to prune the archives.")
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    text = form_fields(helper.page(f"{url_of(thread)}?case={case['id']}"), "#reply")["text"]
    assert f"#{case['id']}" in text
    assert "to prune the archives." in text
    assert " @mei " not in text


def test_a_private_case_is_not_quoted_into_a_public_thread(asker, maintainer):
    case = maintainer.resolve(logs.DISK_FULL, "Classified steps.", private=True)
    thread = asker.ask(logs.DISK_FULL)
    assert "Classified" not in maintainer.page(f"{url_of(thread)}?case={case['id']}", 400)


def test_a_link_added_by_hand_can_be_removed(asker, helper, worker):
    case = helper.resolve(logs.missing_module())
    thread = asker.ask(logs.DISK_FULL)
    give_feedback(asker, thread, case, "linked")
    settled_links(worker, asker, thread)
    assert "Remove the link" in texts(asker.page(url_of(thread)), "#links button")
    asker.browser.post(url_of(thread) + "opinion/", {"target": case["id"], "kind": ""})
    assert asker.links(thread)["results"] == []


def test_a_wrong_number_comes_back_to_the_thread_with_its_reason(asker):
    thread = asker.ask(logs.DISK_FULL)
    response = asker.browser.post(
        url_of(thread) + "opinion/",
        {"target": "#999", "kind": "linked"},
        headers={"Referer": f"http://testserver{url_of(thread)}"},
        follow=True,
    )
    assert response.status_code == 200
    assert texts(response.text, "[data-refusal]") == ["There is no such thread, or it is private."]


def test_a_field_changes_in_place_and_leaves_the_others(asker, maintainer):
    thread = asker.ask(logs.DISK_FULL, labels=["disk"])
    url = url_of(thread) + "fields/priority/"
    fields = form_fields(maintainer.page(url), "form")
    assert maintainer.browser.post(url, fields | {"priority": "high"}).status_code == 204
    changed = asker.get(f"threads/{thread['id']}/")
    assert (changed["priority"], changed["labels"]) == ("high", ["disk"])


def test_a_wrong_value_is_answered_in_its_field(asker, maintainer):
    url = url_of(asker.ask(logs.DISK_FULL)) + "fields/assignee/"
    fields = form_fields(maintainer.page(url), "form")
    page = maintainer.browser.post(url, fields | {"assignee": "nobody"}).text
    assert select(page, ".editing .errorlist")


def test_an_asker_cannot_change_the_priority_in_place(asker):
    asker.page(url_of(asker.ask(logs.DISK_FULL)) + "fields/priority/", 403)


def test_the_preview_is_drawn_and_masked_as_the_post_would_be(asker):
    page = asker.browser.post("/preview/", {"text": "**Run** `deploy --password hunter22x`"}).text
    assert texts(page, "strong") == ["Run"]
    assert "hunter22x" not in page


def test_highlighted_code_keeps_its_text(asker):
    code = 'print("<b>", 1)  # & more'
    page = asker.page(url_of(asker.ask(f"Try:\n\n```python\n{code}\n```")))
    assert select(page, ".post [class^=t-]")
    assert code in select(page, ".post")[0].text


def test_a_case_that_only_shares_words_is_listed_but_not_put_first(asker, helper, worker):
    helper.resolve("How can the nightly export be made quicker?", "Use more workers.")
    thread = asker.ask("How can the nightly export be made smaller?")
    settled_links(worker, asker, thread)
    page = asker.page(url_of(thread))
    assert texts(page, "#links .verdict") == ["Related"]
    assert not select(page, ".finding")
