"""`POST runs/` records each failure of a CI run."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from issues.models import Thread
from kb.failures.runs import MAX_RECORDED
from tests.support import logs
from tests.support.failures import failures, fixed_in, only_failure, report
from tests.support.people import ids


def record(person, text=None, **options):
    return person.post("runs/", 201, text=text or logs.missing_module(), **options)["results"]


@pytest.fixture
def fixed(asker, maintainer, worker):
    thread = fixed_in("2.10", maintainer, asker, logs.missing_module())
    worker.run()
    return thread


@pytest.mark.parametrize("name", ["pytest.xml", "pytest.log", "jest.xml", "surefire.xml"])
def test_each_new_failure_opens_one_thread_once(ci, worker, name):
    first = record(ci, report(name))
    worker.run()
    second = record(ci, report(name))
    assert {one["opened"] for one in first} == {True}
    assert {one["opened"] for one in second} == {False}
    assert ids(second) == ids(first)
    counts = [(one["threads"], one["runs"]) for one in failures(ci)]
    assert counts == [(1, 2)] * len(first)


def test_a_run_keeps_its_version_branch_tests_and_excerpt(ci):
    recorded = record(ci, report("pytest.log"), version="2.0", branch="main")[1]
    (run,) = ci.get(f"threads/{recorded['thread']['id']}/occurrences/")["results"]
    assert (run["version"], run["branch"], run["tests"]) == ("2.0", "main", ["test_weights"])
    assert 'open("weights.bin")' in run["excerpt"]
    assert "Connection refused" not in run["excerpt"]


def test_a_raw_log_takes_its_options_from_the_query(ci):
    (recorded,) = ci.post_raw("runs/?version=2.0&private=true", logs.DISK_FULL.encode(), 201)[
        "results"
    ]
    assert recorded["thread"]["private"]
    assert recorded["failure"]["environments"] == {"version": {"2.0": 1}}


def test_a_new_thread_has_the_environment_of_the_whole_log(ci, worker):
    record(ci, "CANN 8.0.0\n" + "step done\n" * 100 + logs.missing_module())
    worker.run()
    assert only_failure(ci)["environments"] == {"toolkit": {"CANN 8.0.0": 1}}


def test_a_secret_is_masked_in_the_excerpt(ci):
    (recorded,) = record(ci, "DB_PASSWORD=hunter2hunter2\n" + logs.missing_module())
    assert "hunter2" not in ci.page(recorded["failure"]["url"]) + ci.page(recorded["thread"]["url"])


def test_a_run_counts_on_a_resolved_failure_and_is_shown_the_fix(asker, ci, worker):
    thread = asker.resolve(logs.missing_module(), answer="Install PyYAML.")
    worker.run()
    (recorded,) = record(ci)
    assert (recorded["opened"], recorded["fix"]["excerpt"]) == (False, "Install PyYAML.")
    assert recorded["thread"]["updated_at"] == thread["updated_at"]


@pytest.mark.parametrize(
    "version",
    ["2.9", "2.10.0-rc1", "2.10.0-beta.2", "2.10-SNAPSHOT", "3fa9c12", "4815162", "20260119", ""],
)
def test_an_older_or_unknown_version_is_told_to_upgrade(ci, fixed, version):
    (recorded,) = record(ci, version=version)
    assert (recorded["thread"]["id"], recorded["upgrade_to"]) == (fixed["id"], "2.10")
    assert recorded["failure"]["state"] == "fixed"


def test_a_regression_opens_one_thread_in_the_same_failure(ci, maintainer, worker, fixed):
    (first,) = record(ci, version="v2.10")
    worker.run()
    (second,) = record(ci, version="2.11")
    worker.run()
    assert (first["opened"], first["regression"], first["fix"]) == (True, True, None)
    assert (second["opened"], second["thread"]["id"]) == (False, first["thread"]["id"])
    assert only_failure(ci)["state"] == "regressed"
    assert maintainer.notifications() == [("regression", first["thread"]["id"])]


def test_a_public_run_does_not_join_a_private_thread(ci, worker):
    (private,) = record(ci, private=True)
    (public,) = record(ci)
    assert public["opened"]
    assert public["failure"]["id"] == private["failure"]["id"]


def test_a_private_run_leaves_a_public_thread_as_it_was(visitor, asker, ci, worker):
    thread = asker.ask(logs.missing_module())
    worker.run()
    before = visitor.get("threads/")
    assert ids(record(ci, private=True)) == [thread["id"]]
    assert visitor.get("threads/") == before


def test_a_run_is_led_from_a_duplicate_to_its_master(asker, ci, worker):
    master = asker.ask("The image lacks packages")
    asker.edit(asker.ask(logs.missing_module()), duplicate_of=master["id"])
    worker.run()
    (recorded,) = record(ci)
    assert recorded["thread"]["id"] == master["id"]
    assert recorded["failure"]["runs"] == 1


def test_a_vague_failure_joins_only_its_own_reporters_thread(asker, ci):
    opened = [record(person, "Segmentation fault")[0]["opened"] for person in (ci, ci, asker)]
    assert opened == [True, False, True]


def test_a_run_without_a_failure_records_nothing(ci):
    assert record(ci, logs.HEALTHY) == []
    assert not Thread.objects.exists()


def test_failures_past_the_limit_are_counted_as_omitted(ci):
    names = [f"key_{first}{second}" for first in "abcde" for second in "vwxyz"]
    cases = "".join(f"<testcase name='t'><error>KeyError: '{n}'</error></testcase>" for n in names)
    reply = ci.post("runs/", 201, text=f"<testsuite>{cases}</testsuite>")
    assert (len(reply["results"]), reply["omitted"]) == (MAX_RECORDED, 25 - MAX_RECORDED)


def test_jobs_that_fail_together_open_each_thread_once(ci):
    def run(_number):
        try:
            return ids(record(ci, report("pytest.xml")))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(run, range(4)))
    assert replies == [replies[0]] * 4
    assert Thread.objects.count() == 5


def test_text_edited_out_of_a_runs_thread_leaves_the_failures_page(visitor, asker, worker):
    log = "ERROR cannot reach nightjar7: No space left on device\n"
    (recorded,) = asker.post("runs/", 201, text=log)["results"]
    thread = recorded["thread"]
    (question,) = asker.posts(thread)
    edited = question["text"].replace("nightjar7", "the host")
    asker.patch(f"threads/{thread['id']}/posts/{question['id']}/", text=edited)
    asker.edit(thread, title="The disk is full")
    worker.run()
    assert "nightjar7" not in visitor.page(recorded["failure"]["url"])


def test_a_secret_that_only_a_run_holds_is_purged(visitor, admin, asker, ci, worker):
    thread = asker.ask(logs.missing_module())
    worker.run()
    (recorded,) = record(ci, "deploying with nightjar7 now\n" + logs.missing_module())
    assert "nightjar7" in visitor.page(recorded["failure"]["url"])
    purged = admin.post(f"threads/{thread['id']}/purge/", secret="nightjar7")
    assert ids(purged["results"]) == [thread["id"]]
    assert "nightjar7" not in visitor.page(recorded["failure"]["url"])


@pytest.fixture(params=["by a run", "by a person"])
def duplicate(request, asker, ci, maintainer, worker, fixed):
    """A thread with another line than the fixed one's, closed as its duplicate."""
    if request.param == "by a run":
        thread = record(ci, logs.DISK_FULL)[0]["thread"]
    else:
        thread = asker.ask(logs.DISK_FULL)
    worker.run()
    maintainer.edit(thread, duplicate_of=fixed["id"])
    worker.run()
    return thread


def test_a_run_with_a_duplicates_line_is_told_of_its_masters_fix(ci, fixed, duplicate):
    (recorded,) = record(ci, logs.DISK_FULL, version="2.9")
    assert (recorded["thread"]["id"], recorded["upgrade_to"]) == (fixed["id"], "2.10")
    assert recorded["failure"]["id"] == only_failure(ci)["id"]


def test_a_run_with_a_duplicates_line_can_show_a_regression(ci, worker, duplicate):
    (first,) = record(ci, logs.DISK_FULL, version="2.11")
    worker.run()
    (second,) = record(ci, logs.DISK_FULL, version="2.11")
    assert (first["regression"], second["opened"]) == (True, False)
    assert only_failure(ci)["state"] == "regressed"


def test_a_run_goes_back_to_a_reopened_duplicate(ci, maintainer, worker, duplicate):
    maintainer.post(f"threads/{duplicate['id']}/reopen/")
    worker.run()
    (recorded,) = record(ci, logs.DISK_FULL)
    assert recorded["thread"]["id"] == duplicate["id"]


def test_a_split_undoes_a_merge_of_failed_assertions(ci, maintainer, worker):
    def failing(test):
        case = f"<testcase name='{test}'><failure>assert 1 == 2</failure></testcase>"
        (recorded,) = record(ci, f"<testsuite>{case}</testsuite>")
        worker.run()
        return recorded

    total = failing("test_total")
    discount = failing("test_discount")
    route = f"failures/{total['failure']['id']}/"
    maintainer.post(route + "merge/", failure=discount["failure"]["id"])
    failing("test_discount")
    maintainer.post(route + "split/", threads=[discount["thread"]["id"]])
    assert failing("test_discount")["thread"]["id"] == discount["thread"]["id"]
    assert failing("test_total")["thread"]["id"] == total["thread"]["id"]
