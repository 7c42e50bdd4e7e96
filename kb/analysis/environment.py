from kb.analysis.grammar import Grammar
from kb.analysis.results import ENVIRONMENT_KEYS

_LONGEST_VALUE = 80


def environment_of(text: bytes, grammar: Grammar) -> dict[str, str]:
    """Packs list their surest banners first, so the first one found stands."""
    found: dict[str, str] = {}
    for key, banner, wording in grammar.banners:
        if key not in found and (match := banner.search(text)):
            found[key] = wording.format(*(group.decode() for group in match.groups(b""))).strip()[:_LONGEST_VALUE]
    return {key: found[key] for key in ENVIRONMENT_KEYS if key in found}
