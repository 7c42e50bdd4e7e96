import pytest

from tests.support import logs
from tests.support.people import ids
from tests.support.spaces import add_space

CASES = [
    logs.missing_module("yaml"),
    logs.missing_module("torch"),
    logs.missing_header(),
    logs.missing_header("zlib.h"),
    logs.DISK_FULL,
    "The nightly export of the relay hangs after the upgrade",
]
PASTES = [logs.missing_module("yaml", home="/opt"), logs.missing_header(pid=7), "nightly relay"]


def ranking(person, text, **options):
    found = person.matches(text, limit=10, **options)
    return [(one["thread"]["title"], one["verdict"], round(one["score"], 3)) for one in found]


def fill(person, space):
    for number, text in enumerate(CASES):
        person.resolve(text, title=f"Case {number}", space=space)


def test_threads_rank_the_same_in_a_private_space_as_in_a_public_one(asker, acme, tools, worker):
    fill(asker, "acme")
    fill(asker, "tools")
    worker.run()
    for text in PASTES:
        assert ranking(asker, text, space="acme") == ranking(asker, text, space="tools") != []


@pytest.mark.parametrize("reader", ["asker", "maintainer"])
def test_making_a_space_public_changes_no_ranking(request, asker, admin, acme, worker, reader):
    reader = request.getfixturevalue(reader)
    fill(asker, "acme")
    worker.run()
    before = [ranking(reader, text) for text in PASTES]
    admin.patch("spaces/acme/", private=False)
    worker.sweep()
    assert [ranking(reader, text) for text in PASTES] == before


def test_making_a_space_private_takes_its_words_out_of_the_scores(
    visitor, asker, admin, tools, worker
):
    fill(asker, "general")
    worker.run()
    before = [ranking(visitor, text) for text in PASTES]
    fill(asker, "tools")
    worker.run()
    admin.patch("spaces/tools/", private=True)
    worker.sweep()
    assert [ranking(visitor, text) for text in PASTES] == before


def test_a_paste_is_matched_in_all_that_its_reader_sees(asker, helper, acme, worker):
    inside = asker.resolve(logs.DISK_FULL, space="acme")
    outside = helper.resolve(logs.DISK_FULL)
    worker.run()
    assert set(ids(asker.matches(logs.DISK_FULL))) == {inside["id"], outside["id"]}
    assert ids(helper.matches(logs.DISK_FULL)) == [outside["id"]]
    assert ids(asker.post_raw("match/?space=acme", logs.DISK_FULL)["matches"]) == [inside["id"]]


def test_a_threads_links_prefer_its_own_space(asker, admin, tools, worker):
    add_space(admin, "drivers")
    fixes = {space: asker.resolve(logs.DISK_FULL, space=space) for space in ("tools", "drivers")}
    asked = {space: asker.ask(logs.DISK_FULL, space=space) for space in fixes}
    worker.run()
    for space, thread in asked.items():
        linked = ids(asker.links(thread)["results"])
        assert linked[0] == fixes[space]["id"]
        assert len(linked) == 2


def test_a_colleague_is_linked_to_the_spaces_fix_and_told_of_it(asker, colleague, acme, worker):
    waiting = colleague.ask(logs.missing_module(), space="acme")
    worker.run()
    fix = asker.resolve(logs.missing_module(), space="acme")
    worker.run()
    colleague.links(waiting)
    worker.run()
    assert ids(colleague.links(waiting)["results"]) == [fix["id"]]
    assert ("fix", waiting["id"]) in colleague.notifications()


def test_feedback_inside_a_private_space_counts_there(asker, colleague, acme, worker):
    fix = asker.resolve(logs.DISK_FULL, space="acme")
    thread = colleague.ask(logs.DISK_FULL, space="acme")
    worker.run()
    colleague.post(f"threads/{thread['id']}/links/", thread=fix["id"], kind="solved")
    assert asker.matches(logs.DISK_FULL)[0]["feedback"]["worked"] == 1


def test_a_customers_fix_can_be_published_without_the_thread(
    visitor, asker, maintainer, acme, worker
):
    thread = asker.resolve(logs.DISK_FULL, "Ask Acme's Ana to prune it.", space="acme")
    worker.run()
    draft = maintainer.post("known-issues/", 201, thread=thread["id"])
    path = f"known-issues/{draft['id']}/"
    visitor.get(path, 404)
    maintainer.patch(path, fix="Prune the archive.", published=True)
    (article,) = visitor.post("match/", text=logs.DISK_FULL)["known_issues"]
    assert (article["fix"], article["thread"]) == ("Prune the archive.", None)
    assert "Acme" not in visitor.page(f"/{path}")


def test_an_article_that_leaves_a_private_space_leaves_its_history(visitor, lead, maintainer, acme):
    article = lead.post("known-issues/", 201, title="Full disk", fix="Ask Acme's Ana.")
    path = f"known-issues/{article['id']}/"
    assert article["space"] == "acme"
    lead.patch(path, 403, space=None)
    maintainer.patch(path, space=None, fix="Prune it.")
    history = visitor.get(path + "history/")["results"]
    assert [one["content"]["fix"] for one in history] == ["Prune it."]


def test_an_article_of_one_space_is_shown_on_its_threads_alone(asker, maintainer, tools, worker):
    rule = {"rule_kind": "pattern", "rule": "No space left"}
    article = maintainer.post("known-issues/", 201, title="t", fix="f", space="tools", **rule)
    threads = [asker.ask(logs.DISK_FULL, space=space) for space in ("tools", "general")]
    worker.run()
    assert [len(asker.links(thread)["known_issues"]) for thread in threads] == [1, 0]
    assert asker.get(f"known-issues/{article['id']}/hits/")["threads"] == 1
