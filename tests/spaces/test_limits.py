"""What can be limited to a space."""

import pytest

from issues.models import Delivery, Space, Webhook
from tests.support import logs
from tests.support.people import Person, ids


@pytest.fixture
def pair(asker, tools, worker):
    """The same failure in two spaces."""
    threads = [asker.ask(logs.DISK_FULL, space=space) for space in ("tools", "general")]
    worker.run()
    return threads


def test_a_site_with_one_space_does_not_speak_of_spaces(asker, maintainer):
    thread = asker.ask(logs.DISK_FULL)
    assert thread["space"] == "general"
    for path in ("/", "/ask/", "/threads/", "/triage/", "/failures/", "/insights/", thread["url"]):
        assert "General" not in maintainer.page(path)


@pytest.mark.parametrize(
    "path",
    ["threads/?space=tools", "search/?q=archive&space=tools", "search/?q=archive+space:tools"],
)
def test_lists_and_search(visitor, pair, path):
    assert ids(visitor.get(path)["results"]) == [pair[0]["id"]]
    assert f'href="/threads/{pair[1]["id"]}/"' not in visitor.page(f"/{path}")


def test_failures_and_insights(visitor, pair):
    assert visitor.get("failures/", space="tools")["results"][0]["threads"] == 1
    assert visitor.get("failures/")["results"][0]["threads"] == 2
    assert visitor.get("insights/", space="tools")["period"]["threads"] == 1


@pytest.mark.parametrize("path", ["threads/", "failures/", "insights/", "known-issues/", "search/"])
def test_a_private_space_is_refused_as_a_missing_one_is(helper, acme, path):
    assert helper.get(path, 400, space="acme", q="x") == helper.get(path, 400, space="none", q="x")


def test_a_spaces_maintainer_triages_that_space_alone(admin, lead, pair):
    admin.put("spaces/tools/members/dee/", role="maintainer")
    page = lead.page("/triage/")
    assert [f'href="/threads/{thread["id"]}/"' in page for thread in pair] == [True, False]


def test_a_release_asks_its_own_space_to_retest(maintainer, pair):
    for thread in pair:
        maintainer.edit(thread, status="fix-pending", fixed_in="7.2")
    assert "Say which" in maintainer.post("releases/", 400, version="7.2")["detail"]
    maintainer.post("releases/", version="7.2", space="tools")
    statuses = [maintainer.get(f"threads/{thread['id']}/")["status"] for thread in pair]
    assert statuses == ["needs-info", "fix-pending"]


@pytest.mark.parametrize("route", ["runs/", "occurrences/"])
def test_a_run_counts_in_its_own_space(asker, pair, route):
    asker.post(route, 201, text=logs.DISK_FULL, space="tools")
    runs = [asker.get(f"threads/{thread['id']}/occurrences/")["results"] for thread in pair]
    assert list(map(len, runs)) == [1, 0]


def test_a_limited_token_reads_and_writes_in_its_space_alone(pair):
    tool = Person("bot", "admin", space="tools")
    assert ids(tool.get("threads/")["results"]) == [pair[0]["id"]]
    assert tool.ask("words")["space"] == "tools"
    tool.get(f"threads/{pair[1]['id']}/", 404)
    tool.post("threads/", 400, text="words", space="general")
    tool.edit(pair[0], 400, space="general")
    tool.get("people/", 403)


def test_watching_a_space_tells_of_the_new_threads_that_one_may_see(asker, helper, tools):
    helper.put("spaces/tools/subscription/", watching=True)
    thread = asker.ask("words", space="tools")
    asker.ask("words", space="tools", private=True)
    asker.ask("words")
    assert helper.notifications() == [("opened", thread["id"])]


def test_a_private_space_is_heard_of_by_its_own_webhooks_alone(asker, acme):
    hooks = [
        Webhook.objects.create(kind="slack", topics=["thread.opened"], space=space)
        for space in (Space.objects.get(slug="acme"), None)
    ]
    threads = [asker.ask("words", space=space) for space in ("acme", "general")]
    asker.ask("words", space="acme", private=True)
    sent = Delivery.objects.order_by("pk").values_list("webhook", "thread")
    assert list(sent) == [(hook.pk, one["id"]) for hook, one in zip(hooks, threads, strict=True)]


def test_a_regression_in_a_private_space_is_told_there(asker, colleague, lead, acme, worker):
    for space in (Space.objects.get(slug="acme"), None):
        Webhook.objects.create(kind="slack", topics=["failure.regressed"], space=space)
    fixed = asker.resolve(logs.missing_module(), space="acme")
    lead.edit(fixed, fixed_in="2.0")
    worker.run()
    colleague.post("runs/", 201, text=logs.missing_module(), version="2.1", space="acme")
    worker.run(["celery"])
    assert [kind for kind, _thread in asker.notifications()].count("regression") == 1
    assert list(Delivery.objects.values_list("webhook__space__slug", flat=True)) == ["acme"]


def test_a_failure_that_spaces_share_is_for_the_sites_maintainers(admin, lead, pair):
    admin.put("spaces/tools/members/dee/", role="maintainer")
    (failure,) = lead.get("failures/")["results"]
    assert "share" in lead.patch(f"failures/{failure['id']}/", 403, title="Mine")["detail"]
