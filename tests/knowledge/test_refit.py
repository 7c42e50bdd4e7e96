"""`dejalog refit`, on a site where the shipped model is wrong."""

import pytest
from django.core.management import CommandError, call_command

from tests.support import logs
from tests.support.links import give_feedback, settled_links

NAMES = ["maple", "birch", "cedar", "alder", "larch", "rowan", "hazel", "aspen", "olive", "pecan"]


def failure(name):
    return f"ERROR the {name} ledger rejects {name} entries: its {name} journal is not writable"


def report(name, chip):
    return f"GPU: {chip}\n\n```\n{failure(name)}\n```"


def verdict_across_chips(person):
    return person.matches(report(NAMES[0], "gfx942"))[0]["verdict"]


@pytest.fixture
def judge_links(asker, worker):
    """Have people say that a line has one cause on one chip, and `across` of it on two."""

    def judge(across, **fields):
        asker.resolve(report(NAMES[0], "gfx803"))
        for name in NAMES[1:]:
            solved = asker.resolve(report(name, "gfx803"), **fields)
            others = [asker.ask(report(name, chip), **fields) for chip in ("gfx803", "gfx1100")]
            worker.run()
            give_feedback(asker, others[0], solved, "solved")
            give_feedback(asker, others[1], solved, across)

    return judge


def test_a_better_model_is_used_until_it_is_reset(asker, worker, judge_links, capsys):
    judge_links("different")
    waiting = asker.ask(report(NAMES[0], "gfx942"))
    assert settled_links(worker, asker, waiting)["results"][0]["verdict"] == "same"

    call_command("refit")
    assert "the site now uses it" in capsys.readouterr().out
    assert verdict_across_chips(asker) == "related"
    assert settled_links(worker, asker, waiting)["results"][0]["verdict"] == "related"

    call_command("refit", "--reset")
    assert verdict_across_chips(asker) == "same"


def test_a_model_that_fails_on_the_later_links_is_not_kept(asker, worker, capsys):
    for number, name in enumerate(NAMES[1:]):
        solved = asker.resolve(report(name, "gfx803"))
        others = [asker.ask(report(name, chip)) for chip in ("gfx803", "gfx1100")]
        worker.run()
        # The earlier links teach the opposite of the later ones.
        helped, different = others if number >= 6 else reversed(others)
        give_feedback(asker, helped, solved, "solved")
        give_feedback(asker, different, solved, "different")
    before = asker.matches(report(NAMES[1], "gfx942"))
    call_command("refit")
    assert "no better" in capsys.readouterr().out
    assert asker.matches(report(NAMES[1], "gfx942")) == before


def test_confirmed_links_alone_are_too_few(judge_links):
    judge_links("solved")
    with pytest.raises(CommandError, match=r'"Different" \(found: 0\)'):
        call_command("refit")


def test_private_threads_teach_nothing(judge_links):
    judge_links("different", private=True)
    with pytest.raises(CommandError, match="Too few links"):
        call_command("refit")


def test_a_new_site_is_told_what_is_missing(asker, worker):
    asker.resolve(logs.DISK_FULL)
    worker.run()
    with pytest.raises(CommandError, match="Too few links"):
        call_command("refit")
