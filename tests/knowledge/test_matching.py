from types import SimpleNamespace

import pytest

from issues.models import Thread
from tests.support import logs
from tests.support.people import ids


def verdicts(matches):
    return {match["thread"]["id"]: match["verdict"] for match in matches}


def test_an_accepted_answer_serves_the_next_person(asker, helper, worker):
    earlier = helper.resolve(logs.missing_header(), "Install libssl-dev.")
    helper.resolve(logs.DISK_FULL)
    thread = asker.ask("换了一台机器就编不过\n" + logs.missing_header(home="/data/ci/ws7", pid=98))
    worker.run()
    (link,) = asker.links(thread)["results"]
    assert link["thread"]["id"] == earlier["id"]
    assert link["verdict"] == "same"
    assert link["answer"]["text"] == "Install libssl-dev."
    assert link["reasons"][0] == {
        "kind": "same-cause",
        "text": "Same cause line: fatal error: 'openssl/ssl.h' file not found",
        "theirs": "fatal error: 'openssl/ssl.h' file not found",
        "yours": "fatal error: 'openssl/ssl.h' file not found",
    }
    assert "Install libssl-dev." in asker.page(thread["url"])


def test_reopening_withdraws_the_link_at_once(asker, helper, worker):
    earlier = helper.resolve(logs.DISK_FULL)
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    assert ids(asker.links(thread)["results"]) == [earlier["id"]]
    helper.post(f"threads/{earlier['id']}/reopen/")
    assert asker.links(thread)["results"] == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (logs.missing_header("openssl/ssl.h"), logs.missing_header("zlib.h")),
        (logs.missing_module("yaml"), logs.missing_module("numpy")),
        (
            "./decode\nSegmentation fault (core dumped)",
            "./decode\nSegmentation fault (core dumped)",
        ),
    ],
    ids=["shared wrapper", "shared wording", "shared symptom"],
)
def test_same_needs_the_causes_to_agree(asker, worker, one, other):
    earlier = asker.resolve(one)
    worker.run()
    assert verdicts(asker.matches(other)) == {earlier["id"]: "related"}


def test_the_same_cause_beats_a_look_alike(asker, worker):
    same = asker.resolve("ModuleNotFoundError: No module named 'yaml'")
    asker.resolve(logs.missing_module("numpy"))
    worker.run()
    assert ids(asker.matches(logs.missing_module("yaml")))[0] == same["id"]


def test_a_fix_is_not_offered_for_a_failure_seen_only_in_a_reply(asker, helper, worker):
    thread = asker.resolve(logs.missing_module())
    helper.reply(thread, "Me too:\n" + logs.DISK_FULL)
    worker.run()
    (match,) = asker.matches(logs.DISK_FULL)
    assert match["verdict"] == "same"
    assert match["answer"] is None
    assert "also-seen" in [reason["kind"] for reason in match["reasons"]]
    assert asker.matches(logs.missing_module())[0]["answer"]["id"] == thread["accepted_post"]


def test_a_log_sent_later_stands_in_for_a_question_without_one(asker, worker):
    thread = asker.resolve("导出任务跑不完")
    asker.reply(thread, logs.DISK_FULL)
    worker.run()
    assert asker.matches(logs.DISK_FULL)[0]["answer"]["id"] == thread["accepted_post"]


@pytest.fixture
def cases(asker, worker):
    cases = SimpleNamespace(
        first=asker.resolve(logs.DISK_FULL),
        second=asker.resolve(logs.DISK_FULL),
        unsolved=asker.ask(logs.DISK_FULL),
        weak=asker.resolve("Which device should a beginner buy?", title="Choosing a board"),
    )
    worker.run()
    return cases


def test_a_match_offers_resolved_threads_and_stores_nothing(visitor, cases):
    assert verdicts(visitor.matches(logs.DISK_FULL)) == {
        cases.second["id"]: "same",
        cases.first["id"]: "same",
        cases.weak["id"]: "weak",
    }
    assert Thread.objects.count() == 4


def test_options_narrow_or_widen_a_match(visitor, cases):
    def found(**options):
        return ids(visitor.matches(logs.DISK_FULL, **options))

    assert len(found(limit=1)) == 1
    assert cases.unsolved["id"] in found(status="any")
    assert found(exclude=[cases.second["id"], cases.weak["id"]]) == [cases.first["id"]]
    assert found(before=cases.second["created_at"]) == [cases.first["id"]]


def test_a_title_alone_can_be_matched(visitor, cases):
    assert ids(visitor.matches("", title="choosing a board")) == [cases.weak["id"]]


def test_a_weak_match_is_not_linked(asker, cases):
    assert cases.weak["id"] not in ids(asker.links(cases.unsolved)["results"])


def test_an_empty_site_matches_nothing(visitor):
    reply = visitor.post_raw("match/", logs.DISK_FULL.encode())
    assert reply["matches"] == []
    assert reply["known_issues"] == []
    assert reply["analysis"]["causes"][0]["line"] == 2
    assert visitor.matches("?!") == []


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (
            "OSError: the licence file is not readable",
            "ERROR start failed: OSError: the licence file is not readable",
            True,
        ),
        (
            "OSError: the licence file is not readable",
            "OSError: the licence file is not readable. Check its owner and mode.",
            True,
        ),
        ("ImportError: No module named 'pkg'", "ImportError: No module named 'other.pkg'", False),
        ("java.lang.NullPointerException", "java.lang.NullPointerException", False),
        (
            "EI0006: Waiting for the peer times out. Reason: its process is stuck.",
            "EI0006: Waiting for the peer times out. Reason: check the links between the nodes.",
            True,
        ),
        (
            "E19010: No parser is registered for Op [Mish].",
            "E19010: No parser is registered for Op [Gelu].",
            False,
        ),
    ],
)
def test_what_counts_as_one_cause_in_other_words(asker, worker, one, other, is_same):
    asker.resolve(one)
    worker.run()
    assert (asker.matches(other)[0]["verdict"] == "same") is is_same
