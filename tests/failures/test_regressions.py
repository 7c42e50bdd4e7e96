import json
from datetime import timedelta

import pytest
from django.utils import timezone

from issues.models import Delivery, Thread, Topic, Webhook
from issues.notifications.messages import message_for
from kb.matching.versions import counterpart, release_in, releases_in, with_component
from tests.support.failures import failures, fixed_in, on, only_failure
from tests.support.spaces import add_space


@pytest.fixture
def fixed(asker, maintainer, worker):
    thread = fixed_in("CANN 8.2.0", maintainer, asker)
    worker.run()
    return thread


@pytest.fixture
def webhook(visitor):
    return Webhook.objects.create(
        kind="standard", topics=[Topic.REGRESSED], secret="whsec_c2VjcmV0", site_url="https://kb"
    )


def told(person):
    return [thread for kind, thread in person.notifications() if kind == "regression"]


@pytest.mark.parametrize(
    ("toolkit", "state", "advice"),
    [
        ("CANN 8.2.0", "regressed", "is back on CANN 8.2.0"),
        ("CANN 8.10.0", "regressed", "is back on CANN 8.10.0"),
        ("CANN 8.2.RC1", "fixed", "is from CANN 8.2.RC1. Upgrade first"),
        ("CANN 7.3.0", "fixed", "Upgrade first"),
        ("ROCm 9.0.0", "fixed", "If you run an earlier version"),
        ("", "fixed", "If you run an earlier version"),
    ],
)
def test_only_the_fixed_version_or_a_later_one_is_a_regression(
    helper, maintainer, worker, fixed, toolkit, state, advice
):
    thread = helper.ask(on(toolkit))
    worker.run()
    assert only_failure(helper)["state"] == state
    assert len(failures(helper, state=state)) == 1
    assert advice in helper.page(thread["url"])
    assert told(maintainer) == ([thread["id"]] if state == "regressed" else [])


@pytest.mark.parametrize(
    ("fixed", "reported", "now", "own_version", "compared"),
    [
        ("6.4.1", "ROCm 6.3.0", "ROCm 7.0.0", "", "ROCm 7.0.0"),
        ("6.4.1", "ROCm 6.3.0", "CUDA 6.5", "", None),
        ("6.4.1", "", "ROCm 6.4.2", "", "ROCm 6.4.2"),
        ("2.1", "CANN 8.0.0", "CANN 8.0.0", "", None),
        ("2.1", "CANN 8.0.0", "CANN 8.0.0", "v3.0", "v3.0"),
        ("torch 2.5", "", "PyTorch 2.6.0+cu124", "", "PyTorch 2.6.0+cu124"),
        ("rknn-toolkit2 2.2.0", "", "rknn-toolkit2 2.3.0", "", "rknn-toolkit2 2.3.0"),
        ("2.1", "", "", "3fa9c12", None),
        ("2.1", "", "", "v3", "v3"),
        ("998", "", "", "1004", "1004"),
    ],
)
def test_which_version_is_compared_with_the_fix(fixed, reported, now, own_version, compared):
    release = with_component(release_in(fixed), releases_in({"toolkit": reported}))
    found = counterpart(release, releases_in({"toolkit": now}, own_version))
    assert (found and found.text) == compared


def test_a_report_from_before_the_fix_is_no_regression(helper, worker, fixed):
    old = helper.ask(on("CANN 8.3.0"))
    Thread.objects.filter(pk=old["id"]).update(created_at=timezone.now() - timedelta(days=1))
    worker.run()
    assert only_failure(helper)["state"] == "fixed"


def test_a_regression_is_announced_once(asker, helper, maintainer, worker, fixed, webhook):
    first = helper.ask(on("CANN 8.3.0"))
    worker.run()
    helper.reply(first, "Any news?")
    asker.ask(on("CANN 8.4.0"))
    worker.run()
    assert told(maintainer) == [first["id"]]
    assert Delivery.objects.count() == 1


def test_the_webhook_names_the_failure_and_both_versions(helper, worker, fixed, webhook):
    helper.ask(on("CANN 8.3.0"))
    worker.run()
    payload = json.loads(message_for(Delivery.objects.get(), timezone.now()).body)
    assert payload["type"] == "failure.regressed"
    assert payload["data"]["failure"] == {
        "id": only_failure(helper)["id"],
        "fixed_in": "CANN 8.2.0",
        "seen_in": "CANN 8.3.0",
        "fixed_thread": fixed["id"],
    }


def test_a_private_regression_is_for_maintainers_until_it_is_published(
    visitor, helper, maintainer, worker, fixed, webhook
):
    thread = helper.ask(on("CANN 8.3.0"), private=True)
    worker.run()
    assert (only_failure(visitor)["state"], Delivery.objects.count()) == ("fixed", 0)
    helper.edit(thread, private=False)
    worker.run()
    assert (only_failure(visitor)["state"], Delivery.objects.count()) == ("regressed", 1)
    assert told(maintainer) == [thread["id"]]


def test_a_second_fix_ends_a_regression_and_sets_the_version(helper, maintainer, worker, fixed):
    helper.ask(on("CANN 8.3.0"))
    fixed_in("CANN 8.4.0", maintainer, helper, on("CANN 8.3.0"))
    worker.run()
    failure = only_failure(helper)
    assert (failure["state"], failure["fixed_in"]) == ("fixed", "CANN 8.4.0")


def test_a_failure_that_comes_back_again_is_announced_again(helper, maintainer, worker, fixed):
    first = helper.ask(on("CANN 8.3.0"))
    worker.run()
    maintainer.edit(first, status="closed")
    worker.run()
    assert only_failure(helper)["state"] == "fixed"
    second = helper.ask(on("CANN 8.4.0"))
    worker.run()
    assert told(maintainer) == [first["id"], second["id"]]


def test_another_spaces_version_is_no_regression(fixed, admin, helper, worker):
    add_space(admin, "tools")
    helper.ask(on("CANN 9.0.0"), space="tools")
    worker.run()
    assert only_failure(helper)["state"] == "fixed"


def test_the_triage_preview_does_not_offer_the_fix_that_failed(fixed, helper, maintainer, worker):
    thread = helper.ask(on("CANN 9.0.0"))
    worker.run()
    page = maintainer.page(f"/triage/{thread['id']}/")
    assert "Regression:" in page
    assert "Reply with this fix" not in page
