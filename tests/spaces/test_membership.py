import pytest

from tests.support.forms import form_fields
from tests.support.pages import texts
from tests.support.people import ids
from tests.support.spaces import add_space


def path_of(thread):
    return f"threads/{thread['id']}/"


def test_a_colleague_sees_a_customers_thread_and_an_outsider_does_not(
    asker, colleague, helper, acme
):
    thread = asker.ask("words", space="acme")
    colleague.reply(thread, "Me too")
    helper.get(path_of(thread), 404)
    assert [space["slug"] for space in helper.get("spaces/")["results"]] == ["general"]


def test_someone_who_is_taken_out_sees_nothing_there(asker, lead, acme):
    thread = asker.ask("words", space="acme")
    lead.reply(thread, "An answer")
    lead.delete("spaces/acme/members/ana/")
    asker.get(path_of(thread), 404)
    assert asker.notifications() == []


@pytest.mark.parametrize(
    ("fields", "status"), [({"slug": "Two words"}, 400), ({"slug": "general"}, 409), ({}, 400)]
)
def test_a_bad_space_is_refused(admin, fields, status):
    admin.post("spaces/", status, **fields)


def test_the_general_space_stays_public(admin):
    admin.patch("spaces/general/", 400, private=True)


def test_only_an_admin_opens_a_private_space(lead, acme):
    lead.patch("spaces/acme/", 403, private=False)


def test_a_question_starts_from_its_spaces_template(asker, lead, acme):
    lead.patch("spaces/acme/", template="Board revision:")
    assert "Board revision:" in asker.page("/ask/?space=acme")


def test_a_thread_is_moved_with_its_labels_and_its_asker(helper, maintainer, lead, acme):
    thread = helper.ask("words", labels=["driver"])
    maintainer.edit(thread, space="acme")
    assert helper.get(path_of(thread))["space"] == "acme"
    assert ids(lead.get("threads/", space="acme", label="driver")["results"]) == [thread["id"]]


def test_an_asker_cannot_take_a_thread_out_of_a_private_space(asker, acme):
    asker.edit(asker.ask("words", space="acme"), 403, space="general")


def test_a_move_that_shows_a_thread_to_more_people_warns_first(visitor, asker, lead, acme):
    thread = asker.ask("words", space="acme")
    url = f"/{path_of(thread)}edit/"
    fields = form_fields(lead.page(url)) | {"space": "general"}
    assert "more people will see" in lead.browser.post(url, fields).text
    visitor.get(path_of(thread), 404)
    lead.browser.post(url, fields | {"show_anyway": "on"})
    assert "Acme" not in visitor.page(thread["url"])


def test_a_private_thread_is_shared_and_taken_back(asker, helper):
    thread = asker.ask("words", private=True)
    asker.edit(thread, share_with=["bo"])
    assert helper.notifications() == [("shared", thread["id"])]
    helper.reply(thread, "I see it")
    helper.edit(thread, 403, share_with=["ana"])
    asker.edit(thread, stop_sharing_with=["bo"])
    helper.get(path_of(thread), 404)


def test_sharing_with_nobody_known_is_refused(asker):
    refusal = asker.edit(asker.ask("words", private=True), 400, share_with=["nobody"])
    assert "nobody" in refusal["detail"]


def test_accepting_in_a_private_thread_promises_the_answer_to_nobody_else(asker):
    thread = asker.ask("words", private=True)
    post = asker.reply(thread, "An answer")
    page = asker.browser.post(f"/{path_of(thread)}posts/{post['id']}/accept/", follow=True).text
    assert "Only those who can see this thread" in page


def test_a_label_has_its_spaces_colour_and_description(asker, lead, acme):
    lead.put("spaces/acme/labels/driver/", colour="red", description="Kernel side")
    pages = [
        asker.page(asker.ask("w", labels=["driver"], space=one)["url"]) for one in ("acme", "")
    ]
    assert ['class="tag red"' in page and "Kernel side" in page for page in pages] == [True, False]


def test_a_spaces_page_lists_its_own_labels_and_then_the_commonest(asker, lead, acme):
    lead.put("spaces/acme/labels/driver/", description="Kernel side")
    asker.ask("words", space="acme", labels=["driver", "audio", "video"])
    asker.ask("words", space="acme", labels=["video"])
    lead.ask("words", space="acme", labels=["secret"], private=True)
    assert texts(asker.page("/spaces/acme/"), "aside .tag") == ["driver", "video", "audio"]


def test_a_space_can_keep_members_to_its_labels(asker, lead, acme):
    lead.put("spaces/acme/labels/driver/")
    lead.patch("spaces/acme/", members_add_labels=False)
    thread = asker.ask("words", space="acme", labels=["driver"])
    assert "mine" in asker.edit(thread, 400, add_labels=["mine"])["detail"]
    assert lead.edit(thread, add_labels=["new"])["labels"] == ["driver", "new"]


def test_the_timeline_never_names_a_private_space_to_outsiders(visitor, helper, maintainer, acme):
    thread = helper.ask("words")
    for space in ("acme", "general"):
        maintainer.edit(thread, space=space)
    assert "Acme" not in visitor.page(thread["url"])


def test_a_move_gives_nothing_back_to_a_removed_member(asker, admin, acme):
    add_space(admin, "acme-two", private=True)
    thread = asker.ask("words", space="acme")
    admin.delete("spaces/acme/members/ana/")
    admin.edit(thread, space="acme-two")
    asker.get(f"threads/{thread['id']}/", 404)


def test_an_asker_cannot_hand_the_notes_to_another_space(helper, tools):
    helper.edit(helper.ask("words"), 403, space="tools")


def test_a_removed_maintainer_is_no_longer_the_assignee(asker, admin, acme):
    thread = admin.edit(asker.ask("words", space="acme"), assignee="dee")
    admin.delete("spaces/acme/members/dee/")
    assert admin.get(f"threads/{thread['id']}/")["assignee"] is None


def test_a_private_spaces_link_leads_a_visitor_to_sign_in(visitor, acme):
    assert visitor.browser.get("/ask/?space=acme")["Location"].startswith("/accounts/login/")


def test_a_share_ends_when_its_thread_becomes_public(asker, helper, maintainer, acme):
    thread = asker.ask("words", private=True)
    asker.edit(thread, share_with=["bo"])
    asker.edit(thread, private=False)
    maintainer.edit(thread, space="acme")
    helper.get(f"threads/{thread['id']}/", 404)


def test_a_share_ends_when_its_space_becomes_public(admin, asker, helper, lead, acme):
    thread = asker.ask("words", space="acme")
    lead.edit(thread, share_with=["bo"])
    admin.patch("spaces/acme/", private=False)
    admin.patch("spaces/acme/", private=True)
    helper.get(f"threads/{thread['id']}/", 404)


def test_a_thread_is_moved_and_assigned_at_once(asker, maintainer, lead, acme):
    thread = maintainer.edit(asker.ask("words"), space="acme", assignee="dee")
    assert thread["assignee"] == "dee"
    assert lead.notifications() == [("assigned", thread["id"])]
