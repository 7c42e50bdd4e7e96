import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from kb.analysis.analyzer import Analyzer, Models
from kb.analysis.categories import CATEGORIES_FILE
from kb.analysis.labelled import LabelError, read_questions
from kb.analysis.ranker import MODEL_FILE
from kb.analysis.training.fit import Recipe
from kb.analysis.training.folds import FOLDS
from kb.analysis.training.samples import read_labelled, samples_of
from kb.analysis.training.validation import calibrated, cross_validate, fit_models
from kb.analysis.training.words import example_messages, fit_voice, written_messages
from kb.analysis.voice import VOICE_FILE


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Cross-validate the line ranker and the category model, then fit them to all."
    )
    parser.add_argument("files", nargs="+", type=Path, help="labelled logs, as JSON Lines")
    parser.add_argument("--history", type=Path, help="the threads that labels name by external_id")
    parser.add_argument("--trees", type=int, default=Recipe.trees)
    parser.add_argument("--depth", type=int, default=Recipe.depth)
    parser.add_argument("--output", type=Path, default=MODEL_FILE.parent, help="a folder")
    options = parser.parse_args()
    analyzer = Analyzer()
    try:
        history = read_questions(options.history)
        texts = [one for path in options.files for one in read_labelled(path, analyzer, history)]
    except LabelError as error:
        parser.error(str(error))
    if len({text.group for text in texts}) < FOLDS:
        parser.error(f"cross-validation needs at least {FOLDS} projects or groups")

    recipe = Recipe(options.trees, options.depth)
    written = [*written_messages(analyzer), *example_messages(analyzer)]
    voice = fit_voice(written, texts, analyzer)
    samples = [sample for text in texts for sample in samples_of(text, analyzer, voice)]
    outcome = cross_validate(samples, written, voice, recipe, analyzer)
    for source, figures in sorted(outcome.figures.items()):
        shown = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
        print(f"{source}: {shown}", flush=True)
    models = fit_models(samples, written, voice, recipe)
    _write(calibrated(models, outcome.calibration), options.output)
    print(f"Wrote {recipe} and the word models to {options.output}")


def _write(models: Models, folder: Path) -> None:
    ranker = json.dumps(asdict(models.ranker), separators=(",", ":"))
    (folder / MODEL_FILE.name).write_text(f"{ranker}\n")
    np.savez_compressed(folder / CATEGORIES_FILE.name, weights=models.classifier.weights)
    np.savez_compressed(folder / VOICE_FILE.name, weights=models.voice.weights)


main()
