"""Which threads make one failure, and what maintainers decide of that."""

import io

import pytest
from django.core.management import call_command

from kb.analysis import describe
from kb.analyzer import analyzer
from tests.support import logs
from tests.support.failures import failure_of, failures, only_failure, threads_of
from tests.support.forms import form_fields
from tests.support.people import ids

SYMPTOM = (
    "ROCm 6.2.0\nMemory access fault by GPU node-1 on address 0x7f00. Reason: Page not present."
)


@pytest.fixture
def threads(asker, helper, worker):
    """Two threads with one failure, and one with another."""
    made = [
        asker.ask(logs.missing_module(home="/a")),
        helper.ask(logs.missing_module(home="/b")),
        helper.ask(logs.DISK_FULL),
    ]
    worker.run()
    return made


def merge(maintainer, into, other, status=200):
    return maintainer.post(f"failures/{into['id']}/merge/", status, failure=other["id"])


def split(maintainer, failure, threads, status=200):
    return maintainer.post(f"failures/{failure['id']}/split/", status, threads=ids(threads))


def test_threads_with_one_cause_are_one_failure(visitor, threads):
    common, rare = failures(visitor)
    assert common["title"] == "ModuleNotFoundError: No module named 'yaml'"
    assert (common["state"], common["threads"], common["people"]) == ("unsolved", 2, 2)
    assert threads_of(visitor, common) == ids(threads[:2])
    assert threads_of(visitor, rare) == ids(threads[2:])


@pytest.mark.parametrize("text", ["How do I export a model?", "Segmentation fault"])
def test_a_thread_without_a_specific_cause_is_in_no_failure(asker, worker, text):
    asker.ask(text)
    worker.run()
    assert failures(asker) == []


def test_an_edit_moves_a_thread_to_the_failure_of_its_new_cause(asker, threads, worker):
    question = asker.posts(threads[0])[0]
    asker.patch(f"threads/{threads[0]['id']}/posts/{question['id']}/", text=logs.DISK_FULL)
    worker.run()
    assert threads_of(asker, failures(asker)[0]) == ids([threads[0], threads[2]])


def test_a_duplicate_is_in_its_masters_failure_until_it_is_reopened(helper, threads, worker):
    helper.edit(threads[2], duplicate_of=threads[0]["id"])
    worker.run()
    assert only_failure(helper)["threads"] == 3
    helper.post(f"threads/{threads[2]['id']}/reopen/")
    worker.run()
    assert [failure["threads"] for failure in failures(helper)] == [2, 1]


def test_a_master_without_a_log_brings_its_fix_to_its_duplicates_failure(helper, threads, worker):
    master = helper.resolve("The export stops at night", answer="Prune old archives.")
    helper.edit(threads[2], duplicate_of=master["id"])
    worker.run()
    assert failure_of(helper, threads[2])["fix"]["excerpt"] == "Prune old archives."
    helper.post(f"threads/{threads[2]['id']}/reopen/")
    worker.run()
    assert failure_of(helper, threads[2])["state"] == "unsolved"


def test_a_failure_in_other_words_is_offered_for_merging(asker, maintainer, threads, worker):
    asker.ask("ImportError: No module named 'yaml'")
    worker.run()
    failure = failures(maintainer)[0]
    fields = form_fields(maintainer.page(failure["url"]), ".similar form")
    maintainer.browser.post(failure["url"], fields | {"merge": ""})
    assert [one["threads"] for one in failures(maintainer)] == [3, 1]


def test_a_private_master_moves_no_duplicate(visitor, asker, maintainer, threads, worker):
    asker.edit(threads[0], private=True)
    maintainer.edit(threads[2], duplicate_of=threads[0]["id"])
    worker.run()
    assert [failure["threads"] for failure in failures(visitor)] == [1, 1]


def test_a_private_thread_lends_a_failure_no_words(visitor, asker, helper, worker):
    asker.ask("OSError: cannot open /srv/classified/m.om: Permission denied", private=True)
    helper.ask("OSError: cannot open /tmp/m.om: Permission denied")
    worker.run()
    assert "classified" in only_failure(asker)["title"]
    assert "classified" not in str(only_failure(visitor))


def test_a_failure_of_private_threads_does_not_exist_for_others(asker, helper, worker):
    asker.ask(logs.DISK_FULL, private=True)
    worker.run()
    failure = only_failure(asker)
    assert failures(helper) == []
    helper.get(f"failures/{failure['id']}/", 404)
    helper.page(failure["url"], 404)


def test_a_symptom_offers_no_single_fix(asker, maintainer, worker):
    maintainer.edit(asker.resolve(SYMPTOM), fixed_in="2.0")
    worker.run()
    failure = only_failure(asker)
    assert (failure["symptom"], failure["fix"], failure["fixed_in"]) == (True, None, None)
    assert "no single fix applies" in asker.page(failure["url"])


def test_an_empty_title_restores_the_cause_line(maintainer, threads):
    failure = failures(maintainer)[0]
    route = f"failures/{failure['id']}/"
    assert maintainer.patch(route, title="PyYAML is missing")["title"] == "PyYAML is missing"
    assert maintainer.patch(route, title=" ")["title"] == failure["title"]


def test_a_merge_changes_no_thread(maintainer, threads):
    before = maintainer.get("threads/")
    assert merge(maintainer, *failures(maintainer))["threads"] == 3
    assert maintainer.get("threads/") == before


def test_a_merged_failures_id_leads_to_the_other(maintainer, threads):
    kept, gone = failures(maintainer)
    merge(maintainer, kept, gone)
    assert maintainer.get(f"failures/{gone['id']}/")["id"] == kept["id"]
    assert threads_of(maintainer, gone) == ids(threads)
    assert kept["url"].endswith(maintainer.browser.get(gone["url"]).url)


def test_merging_twice_changes_nothing(maintainer, threads):
    kept, gone = failures(maintainer)
    merged = merge(maintainer, kept, gone)
    assert merge(maintainer, kept, gone) == merged


def test_a_merge_needs_another_failure(maintainer, threads):
    failure = failures(maintainer)[0]
    merge(maintainer, failure, failure, 400)
    merge(maintainer, failure, {"id": 10**9}, 400)


def test_later_threads_of_either_cause_join_a_merged_failure(asker, maintainer, threads, worker):
    merge(maintainer, *failures(maintainer))
    later = asker.ask(logs.DISK_FULL)
    worker.run()
    assert only_failure(asker)["threads"] == 4
    assert sorted(ids(asker.links(later)["also_open"])) == ids(threads)


def test_a_split_undoes_a_merge_for_later_threads_too(asker, maintainer, threads, worker):
    merged = merge(maintainer, *failures(maintainer))
    new = split(maintainer, merged, threads[2:])
    later = asker.ask(logs.DISK_FULL)
    worker.run()
    assert threads_of(asker, new) == ids([threads[2], later])


def test_a_split_thread_stays_apart_after_a_reply(asker, maintainer, threads, worker):
    new = split(maintainer, failures(maintainer)[0], threads[:1])
    asker.reply(threads[0], "Any news?")
    worker.run()
    assert threads_of(asker, new) == ids(threads[:1])
    assert asker.links(threads[0])["also_open"] == []


def test_a_split_is_refused_if_it_is_empty_whole_or_stale(maintainer, threads):
    failure = failures(maintainer)[0]
    split(maintainer, failure, [], 400)
    split(maintainer, failure, threads[:2], 400)
    split(maintainer, failure, threads[:1])
    split(maintainer, failure, threads[:1], 409)


def test_a_duplicate_is_not_split_from_its_master(maintainer, threads, worker):
    maintainer.edit(threads[1], duplicate_of=threads[0]["id"])
    worker.run()
    refusal = split(maintainer, failures(maintainer)[0], threads[1:2], 400)
    assert "Reopen it first" in refusal["detail"]


def test_the_page_of_a_failure_that_has_since_been_merged_renames_nothing(maintainer, threads):
    kept, gone = failures(maintainer)
    fields = form_fields(maintainer.page(gone["url"]), "aside form")
    merge(maintainer, kept, gone)
    fields |= {"describe": "", "title": "The disk is full"}
    assert "nothing was changed" in maintainer.browser.post(gone["url"], fields, follow=True).text
    assert only_failure(maintainer)["title"] == kept["title"]


def test_saving_a_stale_page_keeps_another_maintainers_title(maintainer, threads):
    failure = failures(maintainer)[0]
    fields = form_fields(maintainer.page(failure["url"]), "aside form")
    maintainer.patch(f"failures/{failure['id']}/", title="Theirs")
    maintainer.browser.post(failure["url"], fields | {"describe": "", "symptom": "on"})
    saved = failures(maintainer)[0]
    assert (saved["title"], saved["symptom"]) == ("Theirs", True)


def test_the_page_answers_a_wrong_merge_beside_its_field(maintainer, threads):
    response = maintainer.browser.post(
        failures(maintainer)[0]["url"], {"merge": "", "failure": "x"}
    )
    assert "Give a failure" in response.text


@pytest.fixture
def reanalyze_with(monkeypatch):
    """Stand in for a later analyser, which signs the same lines in its own way."""

    def reanalyze(sign):
        monkeypatch.setitem(vars(analyzer()), "version", "99.later")
        original = describe.signature_of
        monkeypatch.setattr(describe, "signature_of", lambda text: original(sign(text)))
        call_command("reanalyze", "--no-progress", stdout=io.StringIO())

    return reanalyze


def test_ids_outlast_a_new_analyser(asker, threads, worker, reanalyze_with):
    before = failures(asker)
    reanalyze_with(lambda text: f"salted {text}")
    assert failures(asker) == before
    later = asker.ask(logs.missing_module())
    worker.run()
    assert failure_of(asker, later)["id"] == before[0]["id"]


def test_decisions_outlast_a_new_analyser(maintainer, threads, reanalyze_with):
    merged = merge(maintainer, *failures(maintainer))
    maintainer.patch(f"failures/{merged['id']}/", title="A bad image")
    split(maintainer, merged, threads[:1])
    before = failures(maintainer)
    reanalyze_with(lambda text: f"salted {text}")
    assert failures(maintainer) == before


def test_a_new_analyser_may_tell_two_failures_apart(asker, worker, reanalyze_with):
    for folder in ("alpha", "beta"):
        asker.ask(f"OSError: cannot open /{folder}/m.om: Permission denied")
    worker.run()
    before = only_failure(asker)
    reanalyze_with(lambda text: text.replace("/", " "))
    assert len(failures(asker)) == 2
    assert before["id"] in ids(failures(asker))


def test_the_id_of_a_failure_that_a_new_analyser_folds_in_still_leads_there(
    asker, threads, reanalyze_with
):
    before = failures(asker)
    reanalyze_with(lambda _text: "all is one")
    assert [asker.get(f"failures/{one['id']}/")["threads"] for one in before] == [3, 3]


def test_a_purge_reaches_titles_and_runs(admin, ci, worker):
    (recorded,) = ci.post("runs/", 201, text=logs.DISK_FULL, branch="nightly")["results"]
    admin.patch(f"failures/{recorded['failure']['id']}/", title="The nightly export")
    admin.post(f"threads/{recorded['thread']['id']}/purge/", secret="nightly")
    worker.run()
    assert "nightly" not in admin.page(recorded["failure"]["url"])


def test_a_secret_that_only_a_title_holds_is_purged(admin, threads):
    failure = failures(admin)[0]
    admin.patch(f"failures/{failure['id']}/", title="Fails on nightjar7")
    admin.post(f"threads/{threads[0]['id']}/purge/", secret="nightjar7")
    assert failures(admin)[0]["title"] == "Fails on <purged>"
