"""Every page and route counts a failure alike, and only what its reader may see."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from issues.models import Thread
from tests.support import logs
from tests.support.failures import failures, fixed_in, on, only_failure, threads_of
from tests.support.links import give_feedback
from tests.support.people import Person, ids


@pytest.fixture
def failure(asker, helper, maintainer, ci, worker):
    """Ana asks three times, once as a duplicate. Cy asks in private, and Di's run is private."""
    first = asker.ask(on("CANN 8.0.0"))
    asker.ask(on("CANN 8.0.0"))
    asker.edit(asker.ask("It stops at the start"), duplicate_of=first["id"])
    Person("cy").ask(on("CANN 7.0.0"), private=True)
    helper.patch(f"threads/{first['id']}/subscription/", affected=True)
    worker.run()
    for _run in range(2):
        ci.post("runs/", 201, text=logs.missing_module(), version="3.1")
    Person("di").post("runs/", 201, text=logs.missing_module(), version="9.9", private=True)
    worker.run()
    return only_failure(maintainer)


@pytest.mark.parametrize(("who", "counts"), [("visitor", (3, 3, 2)), ("maintainer", (4, 5, 3))])
def test_counts_agree_everywhere(request, failure, who, counts):
    reader = request.getfixturevalue(who)
    threads, people, runs = counts
    listed = only_failure(reader)
    assert (listed["threads"], listed["people"], listed["runs"]) == counts
    assert reader.get(f"failures/{failure['id']}/") == listed
    assert (
        len(threads_of(reader, failure))
        == len(reader.search(f"failure:{failure['id']}"))
        == threads
    )
    assert f"Threads: {threads} · People: {people} · Runs: {runs}" in reader.page("/failures/")
    figures = BeautifulSoup(reader.page(failure["url"]), "html.parser").select(".figures dd")
    assert tuple(int(figure.text) for figure in figures[:3]) == counts
    (top,) = reader.get("insights/")["period"]["top"]
    assert (top["threads"], top["failure"]["people"], top["runs"]) == counts
    first = threads_of(reader, failure)[0]
    assert f"This failure: {threads} threads" in reader.page(f"/threads/{first}/")


def test_triage_counts_as_the_failure_does(maintainer, failure):
    assert "Threads: 4 · People: 5 · Runs: 3" in maintainer.page("/triage/")


def test_someone_who_asked_twice_is_one_of_the_affected(visitor, failure):
    (unsolved,) = visitor.get("insights/")["unsolved"]
    assert (unsolved["threads"], unsolved["affected"]) == (2, 3)


def test_environments_leave_out_what_is_private(visitor, failure):
    assert only_failure(visitor)["environments"] == {
        "toolkit": {"CANN 8.0.0": 2},
        "version": {"3.1": 2},
    }
    assert visitor.get("threads/", version="9.9")["results"] == []


def test_a_private_run_is_not_shown_on_a_public_thread(visitor, failure):
    first = threads_of(visitor, failure)[0]
    assert len(visitor.get(f"threads/{first}/occurrences/")["results"]) == 2
    assert "2 failed runs" in visitor.page(f"/threads/{first}/")


def test_a_private_fix_fixes_the_failure_for_its_readers_alone(visitor, asker, helper, worker):
    helper.ask(logs.missing_module())
    asker.resolve(logs.missing_module(), private=True)
    worker.run()
    assert (only_failure(asker)["state"], only_failure(visitor)["state"]) == ("fixed", "unsolved")
    assert only_failure(visitor)["fix"] is None


def test_reopening_the_only_fixed_thread_unfixes_the_failure(asker, worker):
    thread = asker.resolve(logs.missing_module())
    worker.run()
    asker.post(f"threads/{thread['id']}/reopen/")
    assert only_failure(asker)["state"] == "unsolved"


def test_the_fix_that_worked_most_often_is_first(asker, helper, worker):
    good = asker.resolve(logs.missing_module(), answer="Install PyYAML.")
    poor = asker.resolve(logs.missing_module(), answer="Reboot the machine.")
    mine = helper.ask(logs.missing_module())
    worker.run()
    give_feedback(helper, mine, good, "solved")
    give_feedback(helper, mine, poor, "tried")
    failure = only_failure(helper)
    assert failure["fix"]["excerpt"] == "Install PyYAML."
    page = helper.page(failure["url"])
    assert page.index("Install PyYAML.") < page.index("Reboot the machine.")


@pytest.fixture
def three(asker, helper, maintainer, worker):
    """One failure with most threads, one with most people, and one that was seen last."""
    for _thread in range(3):
        asker.ask(on("CANN 8.0.0"))
    for person in (asker, helper):
        person.ask(logs.DISK_FULL)
    Thread.objects.update(created_at=timezone.now() - timedelta(days=30))
    asker.resolve(logs.missing_header())
    worker.run()
    return ids(failures(asker))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"sort": "people"}, [1, 2, 0]),
        ({"sort": "last_seen"}, [2, 1, 0]),
        ({"state": "fixed"}, [2]),
        ({"state": "unsolved"}, [0, 1]),
        ({"state": "regressed"}, []),
        ({"version": "8.0"}, [0]),
        ({"toolchain": "ascend", "state": "fixed"}, [2]),
        ({"toolchain": "rknn"}, []),
        ({"q": "SPACE left"}, [1]),
        ({"q": "%"}, []),
        ({"since": str(timezone.now().date() - timedelta(days=2))}, [2]),
    ],
)
def test_the_list_is_filtered_and_sorted(visitor, three, query, expected):
    assert ids(failures(visitor, **query)) == [three[index] for index in expected]


def test_the_list_is_paged(visitor, three):
    first = visitor.get("failures/", limit=2)
    second = visitor.api.get(first["next"]).json()
    assert (ids(first["results"] + second["results"]), second["next"]) == (three, None)


@pytest.mark.parametrize("query", ["state=open", "sort=age", "since=soon", "category=x", "q=%00"])
def test_a_wrong_filter_is_refused(visitor, query):
    visitor.get(f"failures/?{query}", 400)
    visitor.page(f"/failures/?{query}", 400)


def test_pages_take_no_more_queries_on_a_larger_site(asker, helper, maintainer, ci, worker):
    def grow(module):
        for name in ("yaml", module):
            log = logs.missing_module(name)
            fixed_in("CANN 8.0.0", maintainer, asker, on("CANN 8.0.RC1", log))
            helper.ask(on("CANN 8.1.0", log))
            worker.run()
            ci.post("runs/", 201, text=log)
        worker.run()

    def queries():
        maintainer.browser.post("/inbox/")
        pages = ["/failures/", f"/failures/{failures(maintainer)[0]['id']}/", "/insights/"]
        for _cold_then_warm in range(2):
            with CaptureQueriesContext(connection) as captured:
                for path in pages:
                    maintainer.page(path)
                    maintainer.get(path[1:])
        return len(captured)

    grow("numpy")
    small = queries()
    grow("onnx")
    grow("scipy")
    assert queries() == small
