import argparse
import json
from pathlib import Path

from kb.analysis import Analyzer
from kb.analysis.labelled import LabelError, read_questions
from kb.matching.labelled import reports_of
from kb.matching.ranking import WEIGHTS_FILE
from kb.matching.sameness import SAMENESS_FILE, Weights
from kb.matching.training.lessons import EXAMPLES_FILE, read_lessons
from kb.matching.training.validation import figures_of, fit_models, held_out


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the matcher's probability and its ranking.")
    parser.add_argument("files", nargs="+", type=Path, help="labelled reports, as JSON Lines")
    parser.add_argument("--history", type=Path, help="the threads that labels name by external_id")
    parser.add_argument("--validate", action="store_true", help="cross-validate first")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE.parent, help="a folder")
    options = parser.parse_args()
    analyzer = Analyzer()
    try:
        threads = reports_of(read_questions(options.history), analyzer)
        paths = [*options.files, EXAMPLES_FILE]
        lessons = [lesson for path in paths for lesson in read_lessons(path, threads, analyzer)]
        models = fit_models(lessons)
        figures = figures_of(list(held_out(lessons))) if options.validate else {}
    except LabelError as error:
        parser.error(str(error))
    for source, found in figures.items():
        shown = ", ".join(f"{name} {value:.2f}" for name, value in found.items())
        print(f"{source}: {shown}")
    _write(models.sameness, options.output / SAMENESS_FILE.name)
    _write(models.ranking, options.output / WEIGHTS_FILE.name)


def _write(weights: Weights, path: Path) -> None:
    path.write_text(json.dumps(weights, indent=2) + "\n")
    print(f"Wrote {len(weights)} weights to {path}")


main()
