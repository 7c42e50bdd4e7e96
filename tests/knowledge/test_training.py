import json
import random
import subprocess
import sys

import pytest

from kb.analysis.analyzer import Models
from kb.analysis.categories import Classifier
from kb.analysis.clues import load_weights
from kb.analysis.ranker import Ranker
from kb.analysis.voice import Voice
from kb.analyzer import analyzer

pytestmark = pytest.mark.slow


def labelled_log(seed):
    """The labels teach what the chosen weights do not know: the cause comes before the exit."""
    pick = random.Random(seed)
    lines = [
        "step " + " ".join(pick.choices(["red", "green", "blue", "cyan"], k=5))
        for _ in range(pick.randint(9, 30))
    ]
    lines.insert(2, "OSError: the optional cache is missing")
    lines += ["quota for this account reached", "The command exited with 1."]
    return {
        "project": f"project-{seed % 10}",
        "log": "\n".join(lines),
        "cause_lines": [len(lines) - 1],
    }


def train(path, output):
    command = [sys.executable, "-m", "kb.analysis.training", path, "--output", output]
    return subprocess.run(command, capture_output=True, text=True)


def test_training_learns_from_labels_and_repeats_itself(tmp_path):
    (tmp_path / "logs.jsonl").write_text(
        "\n".join(json.dumps(labelled_log(seed)) for seed in range(80))
    )
    rankers = []
    for folder in (tmp_path / "first", tmp_path / "second"):
        folder.mkdir()
        done = train(tmp_path / "logs.jsonl", folder)
        assert done.returncode == 0, done.stderr
        rankers.append(Ranker(**json.loads((folder / "ranker.json").read_text())))
    assert rankers[0] == rankers[1]

    unseen = labelled_log(1000)
    log = analyzer().read(unseen["log"])
    assert [analyzer().causes(log, unseen["log"])[0].line] != unseen["cause_lines"]
    models = Models(
        rankers[0],
        Classifier(load_weights(folder / "categories.npz")),
        Voice(load_weights(folder / "voice.npz")),
    )
    causes = analyzer().causes(log, unseen["log"], models)
    assert [causes[0].line] == unseen["cause_lines"]


def test_a_bad_row_is_named(tmp_path):
    (tmp_path / "logs.jsonl").write_text(json.dumps(labelled_log(1)) + "\n{}")
    assert "logs.jsonl, line 2" in train(tmp_path / "logs.jsonl", tmp_path).stderr
