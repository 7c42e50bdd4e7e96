"""A run of tests gives one cause for each distinct failure."""

import pytest

from tests.support import logs
from tests.support.failures import report
from tests.support.people import ids

PYTEST = {
    "Connection refused: orders-db": 3,
    "'weights.bin'": 1,
    "(40 + 50) == 100": 1,
    "(7 + 1) == 9": 1,
    "KeyError: 'hidden_size'": 1,
}
# For each report, a phrase of each cause with the number of its tests.
EXPECTED = {
    "pytest.xml": PYTEST,
    "pytest.log": PYTEST,
    "surefire.xml": {"<3> but was: <2>": 1, "UnknownHostException": 1, "NullPointerException": 2},
    "jest.xml": {"expect(received)": 1, "toBe(expected)": 1, "reading 'price'": 1},
    "gotestsum.xml": {"got 2, want 3": 1, "prices.csv": 1, "nil map": 1},
}


def junit(*failures):
    cases = "".join(
        f'<testcase classname="t" name="{name}"><failure>{text}</failure></testcase>'
        for name, text in failures
    )
    return f'<?xml version="1.0"?><testsuite>{cases}</testsuite>'


def causes(person, text):
    return person.post("analyze/", text=text)["causes"]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_distinct_failure_is_one_cause_with_its_tests(visitor, name):
    found = causes(visitor, report(name))
    assert [len(cause["tests"]) for cause in found] == list(EXPECTED[name].values())
    for cause, phrase in zip(found, EXPECTED[name], strict=True):
        assert phrase in cause["text"]
        assert cause["test"] == cause["tests"][0]


def test_a_cause_stands_at_its_place_in_the_report(visitor):
    lines = report("pytest.xml").split("\n")
    for cause in causes(visitor, report("pytest.xml")):
        assert lines[cause["line"] - 1][cause["column"] - 1 :].startswith(cause["text"][:10])


def test_a_plain_log_names_no_test(visitor):
    assert causes(visitor, logs.DISK_FULL)[0]["test"] is None


def test_fifty_tests_with_one_cause_are_one_failure(visitor):
    tests = [(f"t{n}", f"OSError: cannot reach shard {n}: Connection refused") for n in range(50)]
    (cause,) = causes(visitor, junit(*tests))
    assert cause["repeats"] == 50


def test_a_report_and_its_console_log_name_each_test_once(visitor):
    both = "".join(f"==> {name} <==\n{report(name)}\n" for name in ("pytest.log", "pytest.xml"))
    assert [cause["repeats"] for cause in causes(visitor, both)] == list(PYTEST.values())


def test_a_report_without_failures_has_no_cause(visitor):
    green = '<testsuite errors="0" failures="0"><testcase name="test_error_is_raised"/></testsuite>'
    assert causes(visitor, green) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_report_in_another_encoding_reads_alike(visitor, encoding):
    body = junit(("测试读取", "OSError: 无法打开模型文件，因为这个文件不存在或者没有读取的权限"))
    saved = body.replace("?>", f' encoding="{encoding}"?>\r\n').encode(encoding)
    assert visitor.post_raw("analyze/", saved)["causes"][0]["test"] == "t.测试读取"


@pytest.mark.parametrize("route", ["analyze/", "match/", "runs/"])
def test_a_doctype_is_refused(asker, route):
    text = junit(("t", "&big;")).replace("?>", '?><!DOCTYPE x [<!ENTITY big "words">]>')
    assert "DOCTYPE" in asker.post(route, 400, text=text)["detail"]


def test_a_report_that_was_cut_short_is_read_as_a_log(visitor):
    assert "Connection refused" in causes(visitor, report("pytest.xml")[:900])[0]["text"]


def test_the_mark_of_a_masked_secret_does_not_break_a_report(visitor):
    (cause,) = causes(visitor, junit(("t", "OSError: the key <redacted-secret> was refused")))
    assert cause["text"] == "OSError: the key <redacted-secret> was refused"


def test_an_attached_report_gives_a_thread_its_causes(asker, worker):
    thread = asker.ask(
        "The nightly run fails", attachments=[asker.upload(report("jest.xml"), "r.xml")["id"]]
    )
    worker.run()
    analysis = asker.get(f"threads/{thread['id']}/analysis/")["analysis"]
    assert analysis["causes"][-1]["test"] == "cart totals"


def test_each_failure_has_its_own_matches(asker, worker):
    weights = asker.resolve("FileNotFoundError: [Errno 2] No such file or directory: 'weights.bin'")
    key = asker.resolve("KeyError: 'hidden_size'")
    worker.run()
    found = asker.post("match/", text=report("pytest.xml"), limit=1)["failures"]
    same = [ids(m for m in one["matches"] if m["verdict"] == "same") for one in found]
    assert same == [[], [weights["id"]], [], [], [key["id"]]]


def test_a_lone_failure_has_the_matches_of_the_whole_text(asker, worker):
    asker.resolve(logs.missing_module())
    worker.run()
    reply = asker.post("match/", text=logs.missing_module())
    assert [one["matches"] for one in reply["failures"]] == [reply["matches"]]
