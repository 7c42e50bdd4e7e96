from kb.analysis.environment import environment_of
from kb.analysis.grammar import Grammar, grammar_for, toolchains_in
from kb.analysis.ranking import confidences
from kb.analysis.records import Record, suspect_records
from kb.analysis.results import Analysis, Category, Cause
from kb.analysis.signature import likeness, signature_of

# Stored with each result. Raise it when a change would alter results.
VERSION = 1

_MOST_CAUSES = 10
_LONGEST_CAUSE = 500
_LEAST_CONFIDENCE = 0.12
_SAME_FAILURE = 0.7


def analyze(text: str) -> Analysis:
    encoded = text.encode()
    toolchains = toolchains_in(encoded)
    grammar = grammar_for(toolchains)
    lines = text.split("\n")
    records = suspect_records(lines, grammar)
    causes: list[Cause] = []
    for confidence, record in sorted(zip(confidences(records), records, strict=True), key=lambda pair: -pair[0]):
        if confidence < _LEAST_CONFIDENCE or len(causes) == _MOST_CAUSES:
            break
        cause = _cause(record, confidence, lines[record.line - 1], grammar)
        if cause.text and all(likeness(cause.text, other.text) < _SAME_FAILURE for other in causes):
            causes.append(cause)
    return Analysis(next(iter(toolchains), None), environment_of(encoded, grammar), causes)


def _cause(record: Record, confidence: float, line: str, grammar: Grammar) -> Cause:
    text = record.message[:_LONGEST_CAUSE].replace("\r", " ")
    codes = (next(filter(None, found.groups()), found[0]) for found in grammar.code.finditer(record.prefix + text))
    return Cause(
        line=record.line,
        column=max(line.find(text), 0) + 1,
        text=text,
        codes=list(dict.fromkeys(codes)),
        category=next(iter(grammar.categories.labels(text)), Category.OTHER),
        confidence=round(confidence, 3),
        signature=signature_of(text),
        is_vague="wrapper" in record.cues or len(text.split()) < 3,
    )
