"""What speaks for and against two reports having one cause. `sameness` weighs it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import takewhile

from kb.matching.agreement import Agreement, overlap, word_list, word_set
from kb.matching.environments import Closeness

Evidence = dict[str, float]  # What is left out is 0.
Rarity = Callable[[str], float]  # From 0, for a word that every thread holds, to 1.

AGREEMENT = "agreement"
OTHER_SUBJECT = "other_subject"
SYMPTOM_ELSEWHERE = ("symptom.other_chip", "symptom.other_version")

_MIN_COMPARED_LIKENESS = 0.1
_FULL_MESSAGE_WORDS = 6
_FULL_RUN_WORDS = 8
_MAX_CROWD = 10
# Two bare logs are far more alike than this, which says nothing more of their causes.
_FULL_COSINE = 0.3
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s'"`(])(?:[A-Za-z]:\\|/)[^\s'"`]+""")


def evidence_of(
    pair: Agreement | None,
    similarity: Mapping[str, float],
    near: Closeness,
    rarity: Rarity,
    crowd: int,
) -> Evidence:
    """Gather the evidence. A name that holds "other" speaks against.

    `similarity` is the ranking's features. `crowd` counts the unlike threads with this cause line.
    """
    evidence = _of_causes(pair, rarity) if pair else {}
    evidence["few_so_alike"] = similarity["cause_likeness"]
    agreement = evidence.get(AGREEMENT, 0)
    is_symptom = pair is not None and pair.is_symptom
    setting = {
        "same_text": min(similarity["cosine"] / _FULL_COSINE, 1),
        "my_cause_in_theirs": similarity["my_cause_in_theirs"],
        "their_cause_in_mine": similarity["their_cause_in_mine"],
        "same_title": similarity["title_letters"],
        "same_chip": near.same_chip,
        "same_version": near.same_version,
        "other_chip": near.other_chip,
        "other_version": near.version_gap,
        "other_threads": math.log1p(min(crowd, _MAX_CROWD)),
    }
    # The setting decides beside a symptom, but counts for less beside a specific line.
    shares = {"symptom" if is_symptom else "specific": agreement, "apart": 1 - agreement}
    for kind, share in shares.items():
        evidence |= {
            f"{kind}.{name}": share * value for name, value in setting.items() if share and value
        }
    return evidence


def speaks_against(name: str) -> bool:
    return "other" in name


def _of_causes(pair: Agreement, rarity: Rarity) -> Evidence:
    mine = pair.mine
    theirs = pair.theirs
    evidence = _of_words(pair, rarity)
    agreement = max(evidence.get("likeness", 0), evidence.pop("contained", 0), pair.is_wrapper)
    return evidence | {
        AGREEMENT: agreement,
        "same_failure_key": pair.is_same_failure and not pair.is_symptom,
        "same_message": pair.is_repeat and not pair.is_symptom,
        "among_wrappers": pair.is_wrapper,
        "same_wrappers": pair.wrapper_likeness,
        "same_subject": pair.has_same_subject and not pair.is_symptom,
        "same_code": any(code in theirs.codes for code in mine.codes[:1]),
        "same_frames": overlap(frozenset(mine.frames), frozenset(theirs.frames)),
        "same_category": mine.category == theirs.category,
        "confidence": pair.confidence,
        OTHER_SUBJECT: agreement * pair.has_other_subject,
        "other_code": agreement * _conflict(mine.codes, theirs.codes),
        "other_frames": pair.is_symptom and _conflict(mine.frames, theirs.frames),
        "fits_other_causes": agreement * pair.is_symptom,
    }


def _of_words(pair: Agreement, rarity: Rarity) -> Evidence:
    def mass(words: Iterable[str]) -> float:
        return math.fsum(map(rarity, words))

    if pair.likeness < _MIN_COMPARED_LIKENESS:
        return {"other_words": 1}
    mine = word_set(pair.mine.text)
    theirs = word_set(pair.theirs.text)
    shared = mass(mine & theirs)
    fullness = min(len(mine & theirs) / _FULL_MESSAGE_WORDS, 1)
    my_words = word_list(pair.mine.text)
    their_words = word_list(pair.theirs.text)
    only_mine = _wording(pair.mine.text) - theirs
    only_theirs = _wording(pair.theirs.text) - mine
    return {
        "likeness": shared / mass(mine | theirs),
        "contained": fullness * (shared / min(mass(mine), mass(theirs))) ** 2,
        "same_opening": _run_in_common(my_words, their_words),
        "same_ending": _run_in_common(my_words[::-1], their_words[::-1]),
        "rare_words": math.log1p(shared),
        # Words that only one side adds may be advice. Words in place of others say another thing.
        "other_words": min(mass(only_mine), mass(only_theirs), 1),
    }


@lru_cache(maxsize=4_096)
def _wording(message: str) -> frozenset[str]:
    """Return a message's words outside its paths. A file that matters is among its subjects."""
    return word_set(_ABSOLUTE_PATH.sub(" ", message))


def _run_in_common(one: Iterable[str], other: Iterable[str]) -> float:
    run = takewhile(lambda words: words[0] == words[1], zip(one, other, strict=False))
    return min(len(list(run)) / _FULL_RUN_WORDS, 1)


def _conflict(mine: list[str], theirs: list[str]) -> bool:
    return bool(mine and theirs) and set(mine).isdisjoint(theirs)
