"""The tools. An agent reads their docstrings, and chooses by them."""

from collections.abc import Callable
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from pydantic import Field
from rest_framework.request import Request

from issues import access, limits
from issues.errors import ForbiddenError, RefusalError
from issues.models import Token, User
from issues.text.intake import storable
from kb.agents.results import Describer, Result
from kb.failures.occurrences import prepare_run, record_run
from kb.fixes.reading import fixes_of
from kb.links import feedback
from kb.links.panel import panel_for
from kb.lookup import lookup
from kb.search import words
from kb.search.query import MAX_QUERY_LENGTH, Query

Id = Annotated[int, Field(ge=1, lt=2**63)]

_MAX_MATCHES = 3
_MAX_HITS = 10
_POSTS_OF_A_PAGE = 10


class Tools:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.describe = Describer(request.build_absolute_uri)

    @property
    def reading(self) -> list[Callable[..., Result]]:
        return [self.match_failure, self.search, self.get_thread]

    @property
    def writing(self) -> list[Callable[..., Result]]:
        return [self.report_failure, self.give_feedback]

    def match_failure(self, text: str, space: str | None = None) -> Result:
        """Find the line that caused a failure, and earlier cases with their fixes.

        Send the whole log or error output. A verdict of "same" means the same cause; "related" and
        "weak" may be other faults. Nothing is stored.
        """
        viewer = access.within(self.request.user, space)
        found = lookup(viewer, self._within_limit(text), limit=_MAX_MATCHES)
        return {
            "causes": [self.describe.cause(cause) for cause in found.analysis.likely_causes[:3]],
            "known_issues": [self.describe.article(one) for one in found.known_issues],
            "matches": [self.describe.match(match) for match in found.matches],
            "also_open": [self.describe.thread(one) for one in found.also_open[:_MAX_MATCHES]],
        }

    def search(self, query: str, space: str | None = None) -> Result:
        """Search threads by a few words, in Chinese or English.

        It takes "phrases", and filters such as status:resolved or version:6.4. For a log, use
        match_failure.
        """
        viewer = access.within(self.request.user, space)
        typed = limits.within_characters(storable(query), "query", MAX_QUERY_LENGTH)
        parsed = Query.parse(typed, viewer)
        if parsed.is_log:
            return self.match_failure(typed, space)
        found = words.search(parsed, viewer, access.visible_to(viewer))
        hits = [*found.hits, *found.by_meaning, *found.partial][:_MAX_HITS]
        fixes = fixes_of(hit.thread for hit in hits)
        results = [
            self.describe.thread(hit.thread)
            | {"quoted_snippet": hit.snippet, "has_fix": hit.thread.pk in fixes}
            | ({"lacks": list(hit.missing)} if hit.missing else {})
            for hit in hits
        ]
        return {"results": results, "did_you_mean": found.did_you_mean}

    def get_thread(self, id: Id, page: Annotated[int, Field(ge=1, le=10_000)] = 1) -> Result:
        """Read a thread: its cause, its fix in full, and ten of its posts at a time."""
        thread = access.visible_thread(self.request.user, id)
        panel = panel_for(self.request.user, thread)
        start = (page - 1) * _POSTS_OF_A_PAGE
        visible = (
            thread.posts.filter(hidden=False)
            .select_related("author")
            .prefetch_related("attachments")
        )
        posts = list(visible[start : start + _POSTS_OF_A_PAGE + 1])
        return self.describe.thread(thread) | {
            "causes": [self.describe.cause(cause) for cause in panel.causes[:3]],
            "fix": self.describe.fix(panel.fix or panel.master_fix),
            "earlier_cases": [
                self.describe.thread(match.thread) | {"verdict": match.verdict}
                for match in panel.results[:_MAX_MATCHES]
            ],
            "posts": [self.describe.post(post) for post in posts[:_POSTS_OF_A_PAGE]],
            "next_page": page + 1 if len(posts) > _POSTS_OF_A_PAGE else None,
        }

    def report_failure(
        self, text: str, title: str = "", private: bool = False, space: str | None = None
    ) -> Result:
        """Report a failure that match_failure had no fix for, with its log.

        It opens a thread, or counts on the open one with this failure. Others can read it unless it
        is private, so ask the user first.
        """
        run = prepare_run(
            self._writer(),
            self._within_limit(text),
            title=storable(title),
            labels=(),
            private=private,
            link="",
            space=space,
        )
        reported = record_run(run)
        return self.describe.thread(reported.thread) | {"opened": reported.opened}

    def give_feedback(
        self, thread: Id, target: Id, kind: Literal["solved", "tried", "different", "linked"]
    ) -> Result:
        """Say how the earlier case `target` turned out for `thread`, which is your own report.

        Its fix "solved" it, or was "tried" in vain; or the case is "different"; or it should be
        "linked".
        """
        user = self._writer()
        feedback.give_feedback(user, access.visible_thread(user, thread), target, kind)
        return {"thread": thread, "target": target, "kind": kind}

    def _within_limit(self, text: str) -> str:
        if not text.strip():
            raise RefusalError(_("This may not be empty."), "text")
        return limits.within(storable(text), access.analysis_limit(self.request.user))

    def _writer(self) -> User:
        if not isinstance(self.request.auth, Token):
            raise ForbiddenError(_("This needs a token."))
        if self.request.auth.read_only:
            raise ForbiddenError(_("This token is read-only."))
        return access.signed_in_user(self.request)
