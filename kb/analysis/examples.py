"""Check a pack's examples, which are its tests."""

from collections.abc import Iterator

from kb.analysis.analyzer import Analyzer
from kb.analysis.pack import Example, Pack


def disagreements(analyzer: Analyzer, pack: Pack, example: Example) -> Iterator[str]:
    """Describe each way in which the analysis of an example differs from what it expects."""
    analysis = analyzer.analyze(example["log"])
    cause = next(iter(analysis.causes), None)
    text = cause.text if cause else ""
    if example["cause"] not in text:
        yield f"cause: expected {example['cause']!r} in {text!r}"
    environment = example.get("environment", {})
    expected: dict[str, object] = {**example, **environment}
    if not pack.always:
        expected["toolchain"] = pack.name
    found = {
        "toolchain": analysis.toolchain,
        "category": analysis.category,
        "operator": cause.operator if cause else "",
        **{key: analysis.environment.get(key) for key in environment},
    }
    for key, value in found.items():
        if key in expected and value != expected[key]:
            yield f"{key}: expected {expected[key]}, found {value}"
