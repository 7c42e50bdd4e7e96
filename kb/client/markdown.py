"""The reply of `match/` in Markdown, for a CI job's page. People's words are set as code."""

import re
from collections.abc import Iterator
from typing import Any

from kb.client.display import (
    BASES,
    VERDICTS,
    clear_failures,
    outcome_of,
    printable,
    tests_of,
    useful_matches,
)

_MAX_MATCHES = 3
_MAX_ARTICLE_LENGTH = 1_000
_BACKTICKS = re.compile("`+")


def markdown_summary(answer: dict[str, Any]) -> str:
    failures = clear_failures(answer)
    blocks = [f"## Dejalog: {len(failures)} distinct failure{'' if len(failures) == 1 else 's'}"]
    for number, failure in enumerate(failures, 1):
        blocks += [f"### {number}. {_code(failure['cause']['text'])}", *_blocks(failure)]
    if omitted := answer.get("recorded", {}).get("omitted"):
        blocks.append(f"Failures past the limit, which were not recorded: {omitted}")
    return "\n\n".join(blocks) + "\n\n"


def _blocks(failure: dict[str, Any]) -> Iterator[str]:
    if tests := tests_of(failure["cause"]):
        yield f"Tests: {_code(tests)}"
    if recorded := failure["recorded"]:
        yield f"{_escaped(outcome_of(recorded))} {_link(recorded['thread'])}"
    for article in failure["known_issues"]:
        yield f"Known issue: [{_code(article['title'])}](<{article['url']}>)"
        yield _fenced(article["fix"][:_MAX_ARTICLE_LENGTH])
    matches = useful_matches(failure)[:_MAX_MATCHES]
    if matches:
        yield "\n".join(f"- {VERDICTS[one['verdict']]}: {_link(one['thread'])}" for one in matches)
    if case := next((one for one in (recorded, *matches) if one and one.get("fix")), None):
        thread = case["thread"]
        source = f"[#{thread['id']}](<{thread['url']}>)"
        doubt = ", which may have another cause" if case.get("verdict") == "related" else ""
        yield f"{BASES[case['fix']['basis']]}, from {source}{doubt}:"
        yield _fenced(case["fix"]["excerpt"])
    elif not (matches or failure["known_issues"]):
        yield "No similar case has been resolved."


def _link(thread: dict[str, Any]) -> str:
    return f"[#{thread['id']}](<{thread['url']}>) {_code(thread['title'])}"


def _code(line: str) -> str:
    marks = _longer_than_any(line, least=1)
    return f"{marks} {printable(line)} {marks}"


def _fenced(text: str) -> str:
    fence = _longer_than_any(text, least=3)
    return "\n".join([fence, *map(printable, text.strip().splitlines()), fence])


def _longer_than_any(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def _escaped(line: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&!@#~|:]", r"\\\g<0>", printable(line))
