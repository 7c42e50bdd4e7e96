import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from issues.text.masks import masked
from issues.text.members import Members
from issues.text.patterns import PatternSet
from kb.analysis.categories import CATEGORIES_FILE, Classifier
from kb.analysis.cues import SPECIFIC, Cue
from kb.analysis.describe import describe
from kb.analysis.environment import environment_of, stated_facts
from kb.analysis.excerpt import Stretch, excerpt, lines_at
from kb.analysis.features import WEIGHTS_FILE, candidates_in, priors_of
from kb.analysis.grammar import Grammar
from kb.analysis.levels import Level, level_reader
from kb.analysis.log import Log, parse
from kb.analysis.overview import looks_cut_off, proposed_title, without_tags
from kb.analysis.pack import load_packs
from kb.analysis.ranker import MODEL_FILE, Ranker
from kb.analysis.repair import repaired
from kb.analysis.results import CONFIDENT, TITLE_LINE, Analysis, Cause
from kb.analysis.selection import select, spoken_lines
from kb.analysis.test_runs.console import console_reports
from kb.analysis.test_runs.junit import junit_reports
from kb.analysis.test_runs.merging import with_test_causes, without_reports
from kb.analysis.voice import VOICE_FILE, Voice

# Raise this when a change of code alters results or index terms. A change of packs or weights
# alters the version by itself.
_CODE_VERSION = 10
_MAX_TOOLCHAINS = 3
_TITLE_SOURCE_CHARACTERS = 4_000
_EXPLAINED_LINES = 40
_MAX_LINE_CHARACTERS = 100_000
_ALARM_CUES = [cue.name.lower() for cue in (Cue.FAILURE, Cue.CRASH, Cue.FAILING_EXIT, *SPECIFIC)]


class _Prepared(NamedTuple):
    lines: list[tuple[int, str]]  # Each with its number in the text as sent.
    toolchains: tuple[str, ...]
    facts: bytes  # The same lines as one text, less what states nothing.


class Models(NamedTuple):
    ranker: Ranker
    classifier: Classifier
    voice: Voice


class Analyzer:
    def __init__(self, extra_packs: Path | None = None) -> None:
        self.packs = load_packs(extra_packs)
        self._grammar = lru_cache(maxsize=16)(self._compile)

    @cached_property
    def models(self) -> Models:
        return Models(Ranker.load(), Classifier.load(), Voice.load())

    @cached_property
    def version(self) -> str:
        files = [
            WEIGHTS_FILE,
            MODEL_FILE,
            CATEGORIES_FILE,
            VOICE_FILE,
            *(pack.path for pack in self.packs),
        ]
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in files))
        return f"{_CODE_VERSION}.{digest.hexdigest()[:8]}"

    def analyze(self, text: str, *, mask: bool = False, is_reply: bool = False) -> Analysis:
        """Find a text's causes, toolchain and environment.

        Pass `mask` for a text that was not stored, so that its causes equal a stored text's.
        A reply is talk unless it shows a log, whereas a question may be a bare message.
        """
        in_xml = list(junit_reports(text))
        plain = without_reports(text, in_xml)
        prepared = self._prepare(plain, mask=mask)
        log = parse(plain, prepared.lines, self._grammar(prepared.toolchains))
        spoken = spoken_lines(log) if is_reply else set()
        is_only_talk = is_reply and spoken.issuperset(compress(log.lines, log.trouble))
        found = [] if is_only_talk else self.causes(log, plain)
        causes = [cause for cause in found if cause.line not in spoken]
        if reports := [*in_xml, *console_reports(prepared.lines)]:
            causes = with_test_causes(causes, reports, text, partial(self._read_test, mask=mask))
        members = Members([text])
        causes = [cause.placed_in(members) for cause in causes]
        if mask:
            causes = [_with_names_masked(cause) for cause in causes]
        opening = masked(plain[:_TITLE_SOURCE_CHARACTERS]) if mask else plain
        return Analysis(
            version=self.version,
            toolchain=next(iter(prepared.toolchains), None),
            environment=environment_of(prepared.facts, log.grammar),
            causes=causes,
            title=proposed_title(opening, causes),
            is_cut_off=looks_cut_off(log),
        )

    def analyze_title(self, title: str) -> Analysis:
        """Analyse a title. It has a cause only where it clearly quotes an error."""
        if not title:
            return Analysis(self.version, None, {}, [], "", is_cut_off=False)
        analysis = self.analyze(without_tags(title), mask=True)
        tags_length = len(title) - len(without_tags(title))
        causes = [
            replace(
                cause, line=TITLE_LINE, column=cause.column + tags_length, context=[], wrappers=[]
            )
            for cause in analysis.causes[:1]
            if cause.confidence > CONFIDENT
        ]
        return replace(analysis, causes=causes)

    def with_title(self, analysis: Analysis, title: str) -> Analysis:
        """Add what a report's title says to the analysis of its text, which comes first."""
        of_title = self.analyze_title(title)
        causes = analysis.causes
        if not any(cause.confidence > CONFIDENT for cause in causes):
            causes = [*of_title.causes, *causes]
        return replace(
            analysis,
            toolchain=analysis.toolchain or of_title.toolchain,
            environment=of_title.environment | analysis.environment,
            causes=causes,
        )

    def explain(self, text: str, line: int) -> Cause | None:
        """Describe a line that a person has chosen as the cause; None if it is blank."""
        toolchains = self._prepare(text).toolchains
        first = max(line - _EXPLAINED_LINES, 1)
        around = text.split("\n", line + _EXPLAINED_LINES)[first - 1 : line + _EXPLAINED_LINES]
        stretch = Stretch(first, "\n".join(near[:_MAX_LINE_CHARACTERS] for near in around))
        log = parse(text, list(repaired([stretch])), self._grammar(toolchains))
        on_line = [index for index, number in enumerate(log.lines) if number == line]
        if not on_line:
            return None
        best = max(on_line, key=priors_of(log).item)
        cause = describe(log, best, 1.0, around[line - first], self.models.classifier)
        return replace(cause, is_marked=True)

    def level_reader(self, toolchain: str | None) -> Callable[[bytes], Level]:
        return level_reader(self._grammar((toolchain,) if toolchain else ()))

    def read(self, text: str) -> Log:
        prepared = self._prepare(text)
        return parse(text, prepared.lines, self._grammar(prepared.toolchains))

    def causes(self, log: Log, text: str, models: Models | None = None) -> list[Cause]:
        if not len(log):
            return []
        ranker, classifier, voice = models or self.models
        candidates = candidates_in(log, voice)
        if not len(candidates.indices):
            return []
        picks = select(log, candidates, ranker.confidences(candidates))
        originals = lines_at(text, {log.lines[pick.index] for pick in picks})
        return [
            describe(log, pick.index, pick.confidence, originals[log.lines[pick.index]], classifier)
            for pick in picks
        ]

    def _read_test(self, output: str, line: int | None, *, mask: bool) -> list[Cause]:
        """Return the causes in what one test printed, or else the given line of it as one."""
        fenced = f"```\n{masked(output) if mask else output}\n```"
        if line is None:
            return [cause.shifted(-1) for cause in self.causes(self.read(fenced), fenced)]
        cause = self.explain(fenced, line + 1)
        return [replace(cause.shifted(-1), confidence=0, is_marked=False)] if cause else []

    def _prepare(self, text: str, *, mask: bool = False) -> _Prepared:
        stretches = list(excerpt(text.encode(errors="replace"), self._alarms))
        if mask:
            stretches = [replace(stretch, text=masked(stretch.text)) for stretch in stretches]
        lines = list(repaired(stretches))
        facts = stated_facts([line for _number, line in lines])
        return _Prepared(lines, self._toolchains(facts), facts)

    def _toolchains(self, text: bytes) -> tuple[str, ...]:
        """Return the toolchains that the text shows, the one with the most marks first.

        A runtime comes before the platform under it, whose marks it is bound to show too.
        """
        marks = Counter(self._marks.labels(text))
        beneath = {
            platform
            for pack in self.packs
            for platform in pack.runs_on
            if marks[pack.name] >= min(2, marks[platform]) > 0
        }
        ranked = sorted(marks, key=lambda name: (name in beneath, -marks[name]))
        return tuple(ranked[:_MAX_TOOLCHAINS])

    def _compile(self, toolchains: tuple[str, ...]) -> Grammar:
        detected = [pack for name in toolchains for pack in self.packs if pack.name == name]
        return Grammar([*detected, *(pack for pack in self.packs if pack.always)])

    @cached_property
    def _marks(self) -> PatternSet[str]:
        return PatternSet(
            (pack.name, mark) for pack in self.packs if not pack.always for mark in pack.detect
        )

    @cached_property
    def _alarms(self) -> PatternSet[int]:
        patterns = []
        for pack in self.packs:
            for cue in _ALARM_CUES:
                patterns += pack.cues.get(cue, [])
        for pack in self.packs:
            patterns += pack.levels.get("error", [])
        return PatternSet(enumerate(f"(?m){pattern}" for pattern in patterns))


def _with_names_masked(cause: Cause) -> Cause:
    return replace(cause, member=masked(cause.member), tests=list(map(masked, cause.tests)))
