"""Known issues count what they hit, may have no rule, and can be drafted from a failure."""

import pytest

from kb import tasks
from kb.known_issues import hits
from tests.support import logs
from tests.support.failures import fixed_in, on, only_failure
from tests.support.forms import form_fields, link_named
from tests.support.people import ids

RULES = [
    {"rule_kind": "pattern", "rule": "No module named 'yaml'"},
    {"rule_kind": "signature", "rule": "ModuleNotFoundError: No module named 'yaml'"},
]


def write(maintainer, **fields):
    return maintainer.post("known-issues/", 201, title="Install it", fix="pip install it", **fields)


def counts(person, article):
    return tuple(person.get(f"known-issues/{article['id']}/hits/").values())


@pytest.mark.parametrize("rule", RULES)
def test_old_and_new_threads_and_runs_are_counted(visitor, asker, maintainer, ci, worker, rule):
    asker.ask(logs.missing_module())
    worker.run()
    article = write(maintainer, **rule)
    asker.ask(logs.missing_module(), private=True)
    asker.ask(logs.DISK_FULL)
    ci.post("runs/", 201, text=logs.missing_module())
    visitor.matches(logs.missing_module())
    worker.run()
    assert (counts(visitor, article), counts(maintainer, article)) == ((1, 1, True), (2, 1, True))
    assert len(visitor.get("threads/", known_issue=article["id"])["results"]) == 1
    assert "Hits 1 thread" in visitor.page("/known-issues/")


def test_the_worker_finishes_a_long_count(asker, maintainer, worker, monkeypatch):
    monkeypatch.setattr(hits, "_BATCH_THREADS", 2)
    for _thread in range(5):
        asker.ask(logs.missing_module())
    worker.run()
    article = write(maintainer, **RULES[0])
    assert counts(asker, article) == (2, 0, False)
    tasks.sweep()
    worker.run()
    assert counts(asker, article) == (5, 0, True)


def test_a_new_rule_is_counted_afresh(asker, maintainer, worker):
    asker.ask(logs.missing_module())
    worker.run()
    article = write(maintainer, **RULES[0])
    maintainer.patch(f"known-issues/{article['id']}/", rule="something else")
    assert counts(asker, article) == (0, 0, True)


def test_a_how_to_is_found_by_search_and_hits_nothing(visitor, maintainer):
    article = write(maintainer)
    assert ids(visitor.get("known-issues/", q="install")["results"]) == [article["id"]]
    assert visitor.post("match/", text=logs.missing_module())["known_issues"] == []
    assert "How-to" in visitor.page(article["url"])


def test_a_draft_holds_what_the_public_threads_say(asker, maintainer, worker):
    fixed_in("CANN 8.0.0", maintainer, asker)
    asker.resolve(on("CANN 7.7.7"), answer="A classified workaround.", private=True)
    worker.run()
    failure = only_failure(maintainer)
    address = link_named(maintainer.page(failure["url"]), "Draft a known issue from this")
    fields = form_fields(maintainer.page(address))
    assert (fields["fix"], fields["affected"]) == ("The package is bundled now.", "CANN 8.0.RC1")
    assert (fields["fixed_in"], fields["rule"]) == ("CANN 8.0.0", failure["title"])
    maintainer.browser.post(address, fields)
    assert "/known-issues/" in maintainer.page(failure["url"]).split("<aside")[1]
    assert "/known-issues/" not in asker.page(failure["url"]).split("<aside")[1]
