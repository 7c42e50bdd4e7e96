"""Whose words count towards how rare a word is.

Each scope has term counts of its own. So a private space is matched by its own words too, and
changes no score outside it. Private and hidden threads count nowhere.
"""

from issues import access
from issues.models import Thread
from issues.models.spaces import GENERAL_ID

# Any other scope is a space's id. The general space is counted as PUBLIC alone.
PUBLIC = 0
ALL_PRIVATE_SPACES = -1
_ODD_MULTIPLIER = 0x9E3779B97F4A7C15


def scopes_of(thread: Thread) -> list[int]:
    """Return the scopes in which a thread's words are counted."""
    if not thread.is_open_in_space:
        return []
    if thread.space_id == GENERAL_ID:
        return [PUBLIC]
    return [ALL_PRIVATE_SPACES if thread.in_private_space else PUBLIC, thread.space_id]


def scopes_for(viewer: access.Viewer) -> list[int]:
    """Return the scopes whose counts, added up, are of the spaces that the viewer reads."""
    if limit := access.space_limit(viewer):
        return [PUBLIC if limit == GENERAL_ID else limit]
    if not (access.maintains_site(viewer) or access.joined_ids(viewer)):
        return [PUBLIC]
    private = access.visible_spaces(viewer).filter(private=True)
    if access.maintains_site(viewer):
        return [PUBLIC, ALL_PRIVATE_SPACES] if private.exists() else [PUBLIC]
    return [PUBLIC, *private.values_list("pk", flat=True)]


def salt_of(scope: int) -> int:
    """Return what a term's hash is XORed with, to give its key in a scope. For PUBLIC it is 0."""
    return scope * _ODD_MULTIPLIER % 2**63
