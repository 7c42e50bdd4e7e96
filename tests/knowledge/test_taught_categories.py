"""A corrected category applies to later causes that are like the corrected one."""

import pytest

from tests.support import logs

ALIKE = logs.DISK_FULL.replace("archive", "ledger")


def correct(person, worker, thread, category):
    person.patch(f"threads/{thread['id']}/analysis/", 202, category=category)
    worker.run()


def category_of(person, text):
    return person.post("analyze/", text=text)["category"]


@pytest.fixture
def corrected(asker, worker):
    thread = asker.ask(logs.DISK_FULL)
    worker.run()
    correct(asker, worker, thread, "device")
    return thread


@pytest.mark.usefixtures("corrected")
def test_a_lookup_learns_from_a_correction(visitor):
    assert category_of(visitor, ALIKE) == "device"


@pytest.mark.usefixtures("corrected")
def test_a_later_thread_learns_from_a_correction(helper, worker):
    thread = helper.ask(ALIKE)
    worker.run()
    assert helper.get(f"threads/{thread['id']}/analysis/")["analysis"]["category"] == "device"


@pytest.mark.usefixtures("corrected")
def test_another_cause_keeps_its_category(visitor):
    assert category_of(visitor, logs.missing_module()) == "environment"


def test_an_undone_correction_teaches_nothing(asker, worker, corrected):
    correct(asker, worker, corrected, None)
    assert category_of(asker, ALIKE) != "device"
    analysis = asker.get(f"threads/{corrected['id']}/analysis/")["analysis"]
    assert analysis["category"] != "device"


def test_a_private_thread_teaches_nothing(asker, worker, corrected):
    asker.edit(corrected, private=True)
    worker.run()
    assert category_of(asker, ALIKE) != "device"
