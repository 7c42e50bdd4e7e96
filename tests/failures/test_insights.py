from datetime import date, timedelta
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from issues.models import Post, Thread
from kb.failures.periods import Period
from tests.support import logs
from tests.support.failures import fixed_in, on
from tests.support.forms import form_fields
from tests.support.links import give_feedback
from tests.support.pages import texts


def moved_back(thread, **age):
    moment = timezone.now() - timedelta(**age)
    Thread.objects.filter(pk=thread["id"]).update(created_at=moment)
    Post.objects.filter(thread=thread["id"], number=0).update(created_at=moment)


def this_week(person):
    return person.get("insights/", since=timezone.now().date() - timedelta(days=6))["period"]


def titles(trends):
    return [trend["failure"]["title"].split("'")[1] for trend in trends]


@pytest.fixture
def history(asker, helper, maintainer, worker):
    for module, ages in {
        "old": [9, 9],
        "rising": [9, 1, 1, 1],
        "fresh": [1, 1],
        "once": [0],
    }.items():
        for days in ages:
            moved_back(asker.ask(logs.missing_module(module)), days=days)
    moved_back(fixed_in("CANN 8.0.0", maintainer, asker, logs.missing_module("back")), days=30)
    worker.run()
    helper.ask(on("CANN 8.1.0", logs.missing_module("back")))
    maintainer.post("known-issues/", 201, title="t", fix="f", rule_kind="pattern", rule="'fresh'")
    worker.run()


def test_failures_are_sorted_into_trends(visitor, history):
    week = this_week(visitor)
    assert titles(week["top"])[:2] == ["rising", "fresh"]
    assert titles(week["new"]) == ["fresh", "once"]
    assert titles(week["rising"]) == ["rising"]
    assert titles(week["regressed"]) == ["back"]
    assert titles(week["without_article"]) == ["rising"]
    assert (week["rising"][0]["threads"], week["rising"][0]["threads_before"]) == (3, 1)


def test_waits_are_medians_and_ignore_the_askers_own_reply(asker, helper, worker):
    for hours in (1, 3, 50):
        thread = asker.ask("How?")
        moved_back(thread, hours=hours)
        asker.post(f"threads/{thread['id']}/accept/", post=helper.reply(thread, "So.")["id"])
    asker.reply(asker.ask("Why?"), "Anyone?")
    worker.run()
    week = this_week(asker)
    for wait in (week["first_reply"], week["fix"]):
        assert (wait["threads"], wait["median_seconds"] // 3600) == (3, 3)


@pytest.fixture
def helped(asker, helper, worker):
    fix = asker.resolve(logs.missing_module())
    worker.run()
    solved = helper.ask(logs.missing_module())
    helper.ask(logs.missing_module())
    helper.ask(logs.DISK_FULL)
    helper.ask(logs.missing_module(), private=True)
    worker.run()
    give_feedback(helper, solved, fix, "solved")


def test_the_shares_that_were_shown_a_fix_and_solved_by_it(visitor, helped):
    week = this_week(visitor)
    assert (week["asked_here"], week["shown_a_fix"], week["solved_by_a_link"]) == (4, 2, 1)


def test_every_figure_leads_to_as_many_threads(visitor, history, helped):
    page = BeautifulSoup(visitor.page("/insights/"), "html.parser")
    links = page.select('main a[href^="/threads/?"]')
    assert len(links) > 10
    for link in links:
        words = link.text.split()
        figure = int(words[-1] if link.find("title") else words[0])
        assert visitor.page(link["href"]).count('<li class="row">') == figure, link


@pytest.mark.parametrize(
    "query", ["since=x", "since=2026-02-01&until=2026-01-01", "until=9999-12-31"]
)
def test_a_wrong_period_is_refused(visitor, query):
    visitor.get(f"insights/?{query}", 400)
    assert "errorlist" in visitor.page(f"/insights/?{query}", 400)


@given(st.dates(date(1970, 1, 1), date(2100, 1, 1)), st.integers(1, 30_000))
def test_a_periods_spans_cover_each_day_once(first, days):
    period = Period(first, first + timedelta(days=days - 1))
    spans = list(period.spans())
    assert [period.start, *(span.end for span in spans)] == [*(s.start for s in spans), period.end]


def new_threads_on(page):
    return texts(page, ".figures dd")[0]


def test_a_quiet_site_opens_on_its_last_threads(visitor, asker):
    moved_back(asker.ask("Words"), days=400)
    asker.ask("Newer words", private=True)
    assert new_threads_on(visitor.page("/insights/")) == "1"


def test_a_chosen_period_stays_though_it_is_empty(visitor, asker):
    moved_back(asker.ask("Words"), days=400)
    assert new_threads_on(visitor.page(f"/insights/?since={timezone.now().date()}")) == "0"


def test_showing_a_quiet_sites_page_again_chooses_no_old_dates(visitor, asker):
    moved_back(asker.ask("Words"), days=400)
    fields = form_fields(visitor.page("/insights/"), "form.period")
    asker.ask("Newer words")
    asker.ask("The newest words")
    assert new_threads_on(visitor.page(f"/insights/?{urlencode(fields)}")) == "2"
