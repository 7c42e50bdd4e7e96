from datetime import timedelta

import pytest
from django.utils import timezone

from issues.models import Thread
from tests.support import logs
from tests.support.links import give_feedback


@pytest.fixture
def queue(asker, helper, maintainer, worker):
    """One thread on its own, and three that share a failure with an earlier fix."""
    fix = maintainer.resolve(logs.missing_module(), title="The earlier fix")
    asker.ask(logs.DISK_FULL, title="Alone")
    duplicates = [
        person.ask(logs.missing_module(home=f"/{number}"), title="Duplicate")
        for number, person in enumerate((asker, asker, helper))
    ]
    maintainer.patch(f"threads/{duplicates[0]['id']}/subscription/", affected=True)
    maintainer.edit(duplicates[1], assignee="mei")
    give_feedback(asker, duplicates[0], fix, "different")
    worker.run()


def test_rows_group_by_failure_with_people_assignee_and_best_match(maintainer, queue):
    page = maintainer.page("/triage/")
    assert page.count('class="group"') == 2
    assert page.count("The earlier fix") == 2
    assert page.count("Assignee: mei") == 1
    assert page.index("Threads: 4 · People: 3") < page.index("Alone")


def test_rows_are_filtered_by_assignee_and_queue(maintainer, queue):
    assert maintainer.page("/triage/?assignee=mei").count('class="case"') == 1
    assert "queue is empty" in maintainer.page("/triage/?queue=reopened")


def test_an_unknown_queue_is_refused(maintainer):
    page = maintainer.browser.get("/triage/?queue=other", follow=True).text
    assert "other is not one of the available choices" in page


def test_a_bulk_change_needs_a_thread(maintainer, queue):
    assert "Choose from 1" in maintainer.browser.post("/triage/", {"status": "closed"}).text


def test_insights_explain_an_empty_site(visitor):
    assert "Nothing was reported" in visitor.page("/insights/")


def test_insights_count_unsolved_failures_and_feedback_by_week(visitor, asker, worker):
    fix = asker.resolve(logs.missing_module())
    old = asker.ask(logs.missing_module())
    new = asker.ask(logs.missing_module())
    asker.ask(logs.DISK_FULL)
    worker.run()
    Thread.objects.filter(pk=old["id"]).update(created_at=timezone.now() - timedelta(weeks=2))
    asker.post(f"threads/{old['id']}/links/", thread=fix["id"], kind="solved")
    asker.post(f"threads/{new['id']}/links/", thread=fix["id"], kind="tried")
    found = visitor.get("insights/")
    assert [(row["threads"], row["weekly"][-3:]) for row in found["unsolved"]] == [
        (2, [1, 0, 1]),
        (1, [0, 0, 1]),
    ]
    assert {kind: weeks[-1] for kind, weeks in found["feedback"].items()} == {
        "solved": 1,
        "tried": 1,
        "different": 0,
    }
    assert "1 of 2 judged links solved the problem (50%)" in visitor.page("/insights/")
