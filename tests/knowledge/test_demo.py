"""The demo threads that a new site can start with."""

from django.core.management import call_command

from issues.models import Space, Thread, User
from kb import demo
from kb.models import Posting


def test_the_demo_loads_once_and_matches_its_sample_log(visitor):
    for _ in range(2):
        call_command("setup", "--demo")
    threads = visitor.get("threads/")["results"]
    assert [thread["demo"] for thread in threads] == [True] * 18
    assert "Try a sample log" in visitor.page("/")
    assert "opset 13" in visitor.browser.post("/", {"sample": ""}).text
    assert visitor.matches(demo.sample_log())[0]["verdict"] == "same"


def test_removing_the_demo_leaves_no_trace(visitor, asker, worker):
    call_command("setup", "--demo")
    threads = visitor.get("threads/")["results"]
    asker.reply(threads[0], "Trying it out")
    call_command("remove_demo")
    worker.run()
    assert Thread.objects.count() == 0
    assert Posting.objects.count() == 0
    assert [space.slug for space in Space.objects.all()] == ["general"]
    assert list(User.objects.all()) == [asker.user]
    assert "Try a sample log" not in visitor.page("/")


def test_the_demo_shows_a_likely_fix_a_recurring_failure_and_a_regression(visitor):
    call_command("setup", "--demo")
    threads = visitor.get("threads/")["results"]
    failures = visitor.get("failures/")["results"]
    assert "likely" in {fix["basis"] for fix in map(visitor.fix, threads) if fix}
    assert failures[0]["threads"] == 4
    assert "regressed" in {failure["state"] for failure in failures}
    assert len({thread["space"] for thread in threads}) == 2
