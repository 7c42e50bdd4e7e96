"""The reply of `match/`, for a terminal or a CI log."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_CI_COMMANDS = re.compile(r"##(?=\w*\[)")
_FIX_LINES = 16
_MAX_CLOSEST = 3
_MAX_TESTS = 5
_MATCHES_OF_EACH_FAILURE = 2
VERDICTS = {"same": "Same cause", "related": "Related", "weak": "Closest, but maybe different"}
BASES = {
    "accepted": "Accepted answer",
    "confirmed": "Confirmed fix",
    "likely": "Likely fix, unconfirmed",
}


def printable(line: str) -> str:
    """Remove what could steer a terminal or give a CI runner a command."""
    return _CI_COMMANDS.sub("# #", _CONTROLS.sub(" ", line))


def has_found(answer: dict[str, Any]) -> bool:
    parts = [answer, *answer.get("failures", ())]
    has_fix = any(one["fix"] for one in answer.get("recorded", {}).get("results", ()))
    return has_fix or any(useful_matches(part) or part["known_issues"] for part in parts)


def clear_failures(answer: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the first failure and the other confident ones, each with how it was recorded."""
    # An older server gives no failures.
    whole = [answer | {"cause": cause} for cause in answer["analysis"]["causes"][:1]]
    failures = answer.get("failures", whole)
    clear = [
        one for rank, one in enumerate(failures) if not rank or one["cause"]["confidence"] > 0.5
    ]
    results = answer.get("recorded", {}).get("results", [])
    return [one | {"recorded": result} for one, result in zip_longest(clear, results[: len(clear)])]


def outcome_of(recorded: dict[str, Any]) -> str:
    """Say what became of a recorded failure. Its thread's address is to follow."""
    if recorded["regression"]:
        news = f"Regression of a failure that was fixed in {recorded['failure']['fixed_in']}."
    elif recorded["upgrade_to"]:
        news = f"Fixed in {recorded['upgrade_to']}; upgrade if you run an earlier version."
    else:
        news = "A new failure." if recorded["opened"] else "A known failure."
    return f"{news} {'Opened' if recorded['opened'] else 'Counted on'}"


def tests_of(cause: dict[str, Any]) -> str:
    names = cause.get("tests", [])[:_MAX_TESTS]
    others = cause["repeats"] - len(names)
    return ", ".join(names) + (f" and {others} more" if names and others > 0 else "")


def useful_matches(answer: dict[str, Any]) -> list[dict[str, Any]]:
    return [match for match in answer["matches"] if match["verdict"] != "weak"]


def describe(answer: dict[str, Any], *, colour: bool) -> str:
    lines = map(printable, _lines(answer))
    return "\n".join(
        f"\x1b[1m{line}\x1b[0m" if colour and line[:1].strip() else line for line in lines
    )


def _lines(answer: dict[str, Any]) -> Iterator[str]:
    failures = clear_failures(answer)
    if len(failures) > 1:
        yield from _environment(answer["analysis"])
        for rank, failure in enumerate(failures):
            if rank:
                yield ""
            yield from _cause_lines(failure["cause"], rank)
            yield from _findings(failure, useful_matches(failure)[:_MATCHES_OF_EACH_FAILURE])
            yield from _recorded_lines(failure)
    else:
        yield from _cause_lines(failures[0]["cause"], 0) if failures else ["No cause found."]
        yield from _environment(answer["analysis"])
        yield from _findings(answer, useful_matches(answer) or answer["matches"][:_MAX_CLOSEST])
        yield from _recorded_lines(failures[0]) if failures else []
    if posted := answer.get("posted"):
        done = "Opened" if posted["opened"] else f"Added occurrence {posted['occurrences']} to"
        yield from ("", f"{done} {posted['thread']['url']}")
    if "recorded" in answer and not failures:
        yield from ("", "Nothing was recorded.")
    if omitted := answer.get("recorded", {}).get("omitted"):
        yield from ("", f"Failures past the limit, which were not recorded: {omitted}")


def _cause_lines(cause: dict[str, Any], rank: int) -> Iterator[str]:
    first_heading = "Cause" if cause["confidence"] > 0.5 else "Possible cause"
    yield f"{'Also failing' if rank else first_heading} ({_place(cause)}, {cause['category']})"
    yield f"  | {cause['text']}"
    if tests := tests_of(cause):
        yield f"  Tests: {tests}"


def _environment(analysis: dict[str, Any]) -> Iterator[str]:
    facts = [fact for fact in (analysis["toolchain"], *analysis["environment"].values()) if fact]
    if facts:
        yield f"  Environment: {', '.join(facts)}"


def _findings(found: dict[str, Any], matches: list[dict[str, Any]]) -> Iterator[str]:
    for article in found["known_issues"]:
        yield ""
        yield f"Known issue: {article['title']}"
        yield f"  {article['url']}"
        yield from _quoted(article["fix"])
    for match in matches:
        yield from _match_lines(match)
    if not (found["known_issues"] or matches):
        yield from ("", "No similar case has been resolved.")


def _recorded_lines(failure: dict[str, Any]) -> Iterator[str]:
    if recorded := failure["recorded"]:
        yield from ("", f"{outcome_of(recorded)} {recorded['thread']['url']}")
        shown = [match["fix"] for match in useful_matches(failure)[:_MATCHES_OF_EACH_FAILURE]]
        if recorded["fix"] and recorded["fix"] not in shown:
            yield from _quoted(recorded["fix"]["excerpt"])


def _place(cause: dict[str, Any]) -> str:
    if member := cause.get("member"):
        return f"{member}, line {cause['member_line']}"
    return f"line {cause['line']}"


def _match_lines(match: dict[str, Any]) -> Iterator[str]:
    thread = match["thread"]
    yield ""
    yield f"{VERDICTS[match['verdict']]}: #{thread['id']} {thread['title']}"
    yield f"  {thread['url']}"
    yield from (f"  - {reason['text']}" for reason in match["reasons"])
    if fix := match.get("fix"):
        yield f"  {BASES[fix['basis']]}: {thread['url']}#post-{fix['post']['id']}"
        yield from _quoted(fix["excerpt"])
        if fix["fixed_in"] and not thread["fixed_in"]:
            yield f"  Fixed in {fix['fixed_in']}"
        yield from (f"  See {url}" for url in fix["references"])
    elif match["answer"]:  # From a server that knows no fixes yet.
        yield from _quoted(match["answer"]["text"])
    elif thread.get("closed_without_fix"):
        yield "  Closed without a fix."


def _quoted(text: str) -> list[str]:
    lines = text.strip().splitlines()
    if len(lines) > _FIX_LINES:
        lines = [*lines[:_FIX_LINES], "..."]
    return [f"  | {line}" for line in lines]
