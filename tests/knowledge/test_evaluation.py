import json
import subprocess
import sys
from itertools import permutations

import pytest
from django.core.management import CommandError, call_command

from issues.models import Thread
from kb.evaluation.site_history import site_history
from kb.matching.ranking import shipped_weights
from kb.matching.terms import search_terms
from tests.support import logs


@pytest.fixture
def labelled(tmp_path):
    """Each repeat is worded like a stranger, and shares only its cause with its duplicates."""
    rows = []
    for day, (name, stranger) in enumerate(
        [("yaml", "lxml"), ("attrs", "toml"), ("redis", "boto")], start=1
    ):
        story = " ".join(f"{name}{word}" for word in map("".join, permutations("abcd")))
        bodies = [
            logs.missing_module(name),
            story + "\n" + logs.missing_module(stranger),
            story + "\n" + logs.missing_module(name),
        ]
        for hour, (body, group) in enumerate(zip(bodies, (name, stranger, name), strict=True)):
            rows.append(
                {
                    "title": "",
                    "body": body,
                    "group": group,
                    "created": f"2026-01-0{day}T0{hour}:00:00",
                }
            )
    (tmp_path / "reports.jsonl").write_text("\n".join(map(json.dumps, reversed(rows))))
    return tmp_path / "reports.jsonl"


def table(capsys):
    return [line.split() for line in capsys.readouterr().out.splitlines()]


def test_a_labelled_file_is_replayed_beside_the_baseline(visitor, labelled, capsys):
    call_command("evaluate", labelled)
    assert table(capsys) == [
        ["Reports", "asked:", "3", "of", "9"],
        ["recall@1", "recall@5", "recall@10"],
        ["Dejalog", "1.00", "1.00", "1.00"],
        ["TF-IDF", "0.00", "1.00", "1.00"],
    ]
    assert visitor.get("threads/")["results"] == []
    labelled.write_text("{}")
    with pytest.raises(CommandError, match="line 1"):
        call_command("evaluate", labelled)


def test_the_sites_own_links_are_replayed_without_knowing_them(asker, worker, capsys):
    findable = asker.resolve(logs.DISK_FULL)
    unfindable = asker.resolve("配额")
    later = asker.ask(logs.DISK_FULL), asker.ask(logs.missing_module())
    worker.run()
    with pytest.raises(CommandError, match="Nothing to replay"):
        call_command("evaluate")
    for thread, target in zip(later, (findable, unfindable), strict=True):
        asker.post(f"threads/{thread['id']}/links/", thread=target["id"], kind="solved")
    call_command("evaluate")
    assert table(capsys)[2] == ["Dejalog", "0.50", "0.50", "0.50"]


@pytest.mark.slow
def test_refitting_learns_from_the_labels(labelled, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "kb.matching.training", labelled, "--output", tmp_path],
        check=True,
    )
    weights = json.loads((tmp_path / "weights.json").read_text())
    assert weights.keys() == shipped_weights().keys()
    assert weights["cause_likeness"] > 0


def test_a_replay_counts_the_words_of_replies_as_the_site_does(asker, helper, worker):
    asker.ask("The relay stalls")
    helper.reply(asker.ask(logs.DISK_FULL), "Is it the relay?")
    worker.run()
    (term,) = search_terms(["relay"])
    assert site_history(Thread.objects.all()).counts[term] == 2
