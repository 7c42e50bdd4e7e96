"""The probability that two reports have one cause, and the reasons that go with it."""

import pytest

from kb.matching.sameness import SAME
from tests.support import logs
from tests.support.links import give_feedback, settled_links
from tests.support.people import ids

FAULT = (
    "Memory access fault by GPU node-1 (Agent handle: 0x55d2ee) on address 0x7f3277. "
    "Reason: Page not present or supervisor privilege."
)


def reasons_of(match):
    return {reason["kind"]: reason for reason in match["reasons"]}


def fault_on(chip, version, doing):
    return f"GPU: {chip}\nROCm {version}\n\nI was {doing}.\n\n```\n{FAULT}\n```"


@pytest.mark.parametrize(("module", "is_same"), [("yaml", True), ("lxml", False)])
def test_same_is_a_threshold_on_the_probability(asker, worker, module, is_same):
    asker.resolve(logs.missing_module("yaml", home="/opt"))
    worker.run()
    (match,) = asker.matches(logs.missing_module(module))
    assert 0 < match["probability"] < 1
    assert (match["probability"] >= SAME) is is_same
    assert (match["verdict"] == "same") is is_same


def test_a_stored_link_has_the_probability_too(asker, worker):
    asker.resolve(logs.DISK_FULL)
    (link,) = settled_links(worker, asker, asker.ask(logs.DISK_FULL))["results"]
    assert link["probability"] >= SAME


def test_a_persons_word_moves_the_probability_with_the_verdict(asker, worker):
    solved = asker.resolve(logs.DISK_FULL)
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    give_feedback(asker, thread, solved, "different")
    (match,) = asker.matches(logs.DISK_FULL)
    assert match["verdict"] == "related"
    assert match["probability"] < SAME


@pytest.mark.parametrize(
    ("theirs", "mine", "message"),
    [
        ("@babel/core", "@angular/core", "Error: Cannot find module '{}'"),
        ("openssl/ssl.h", "wolfssl/ssl.h", "a.c:1:10: fatal error: {}: No such file or directory"),
    ],
)
def test_the_reason_names_the_subjects_that_differ(asker, worker, theirs, mine, message):
    asker.resolve(message.format(theirs))
    worker.run()
    (match,) = asker.matches(message.format(mine))
    reason = reasons_of(match)["other-subject"]
    assert match["verdict"] == "related"
    assert (reason["theirs"], reason["yours"]) == (theirs, mine)


def test_a_symptom_alone_is_related_and_says_so(asker, worker):
    asker.resolve(fault_on("gfx803", "3.8", "rendering a scene"))
    worker.run()
    (match,) = asker.matches(fault_on("gfx1151", "7.1", "tuning a speech model"))
    assert match["verdict"] == "related"
    assert "same-symptom" in reasons_of(match)


def test_a_symptom_is_the_same_where_the_rest_agrees(asker, worker):
    title = "Fault while tuning a speech model on gfx1151"
    text = fault_on("gfx1151", "7.1", "tuning a speech model")
    asker.resolve(text, title=title)
    worker.run()
    (match,) = asker.matches(text, title=title)
    assert match["verdict"] == "same"
    assert "same-setting" in reasons_of(match)


@pytest.mark.parametrize("step", [1, -1])
def test_the_same_chip_and_version_lead(asker, worker, step):
    settings = [("gfx1151", "7.1"), ("gfx803", "3.8")][::step]
    threads = {chip: asker.resolve(fault_on(chip, version, "idle")) for chip, version in settings}
    worker.run()
    matches = asker.matches(fault_on("gfx1151", "7.1", "tuning a speech model"))
    assert ids(matches) == [threads["gfx1151"]["id"], threads["gfx803"]["id"]]
