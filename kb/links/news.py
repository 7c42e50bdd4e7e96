"""Tell whether an open thread page is out of date, from nothing but what its reader may see."""

from typing import NamedTuple, Self
from zlib import crc32

from issues import access
from issues.actions.fixes import page_stamp
from issues.models import Thread
from kb.links.audiences import links_for
from kb.links.freshness import State


class Stamp(NamedTuple):
    conversation: str
    findings: str  # Empty while the worker is at it.

    def __str__(self) -> str:
        return f"{self.conversation}-{self.findings}"

    @classmethod
    def parse(cls, text: str) -> Self:
        conversation, _dash, findings = text.partition("-")
        return cls(conversation, findings)

    def is_news_after(self, seen: "Stamp") -> bool:
        """Links that are being renewed are no news until they have turned out differently."""
        return self.conversation != seen.conversation or self.findings not in ("", seen.findings)


def stamp_of(viewer: access.Viewer, thread: Thread, state: State) -> Stamp:
    notes = []
    if access.maintains(viewer, thread.space_id):
        notes = list(thread.posts_and_notes.filter(internal=True).values_list("pk", "version"))
    conversation = _digest(page_stamp(thread), notes)
    if state == State.PENDING:
        return Stamp(conversation, "")
    links = sorted((link.target_id, link.verdict) for link in links_for(viewer, thread))
    return Stamp(conversation, _digest(state, thread.title, thread.fix_basis, links))


def _digest(*parts: object) -> str:
    return f"{crc32(repr(parts).encode()):08x}"
