"""A repository's issues and comments, in the shape that GitHub and Gitee give them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from issues.models import Status
from issues.transfer.client import Client
from issues.transfer.posts import post_entry
from issues.transfer.records import Caution, DuplicateClaim, Entry, PrivacyCaution, Remark
from issues.transfer.remote import Source, fetched, names
from issues.transfer.sources.repositories.duplicates import claimed_master
from issues.transfer.sources.repositories.listing import Issue, Page, changed_at, changed_since
from issues.transfer.stamps import Stamp

Comment = dict[str, Any]

OWN_COMMENT_MARK = "<!-- dejalog reply"  # How a comment that Dejalog wrote begins.


def web_host(api: str) -> str:
    return urlsplit(api).netloc.removeprefix("api.")


def source_name_of(api: str, path: str) -> str:
    return f"{(urlsplit(api).hostname or '').removeprefix('api.')}/{path.lower()}"


def is_repository_path(path: str, *, has_subgroups: bool) -> bool:
    owners = "+" if has_subgroups else ""
    return bool(re.fullmatch(rf"(?:\w[\w.-]*/){owners}[\w.-]+", path))


def is_own_comment(comment: Comment) -> bool:
    return str(comment.get("body")).lstrip().startswith(OWN_COMMENT_MARK)


@dataclass
class Repository:
    client: Client
    path: str  # OWNER/NAME
    source: Source

    def changed_issues(self, read_page: Callable[[str, int], Page]) -> Iterator[Issue]:
        """Yield the issues that changed since the newest stored stamp, oldest change first."""
        # A stamp without a note predates the reading of privacy and duplicates: read it again.
        versions = {
            number: stamp.version
            for number, stamp in self.source.stamps.items()
            if stamp.note is not None
        }
        for issue in changed_since(max(versions.values(), default=""), read_page):
            if "pull_request" in issue:
                continue
            if versions.get(str(issue["number"])) != changed_at(issue):
                yield issue

    def read_issue(
        self, issue: Issue, entry_of: Callable[[Issue], Entry]
    ) -> Iterator[Entry | Remark]:
        entry = fetched(f"Issue {issue['number']}", partial(entry_of, issue))
        yield entry
        if isinstance(entry, Entry) and (master := Stamp.parse(entry.stamp).note):
            yield self._claim(str(issue["number"]), master, is_new=True)

    def earlier_claims(self) -> Iterator[DuplicateClaim]:
        """Yield the claims of earlier runs, whose masters may have been missing then."""
        for number, stamp in self.source.stamps.items():
            if stamp.note:
                yield self._claim(number, stamp.note, is_new=False)

    def entry(
        self, issue: Issue, comments: list[Comment], status: str, *, private: bool = False
    ) -> Entry:
        question = _post(issue)
        by_people = [one for one in comments if not is_own_comment(one)]
        replies = [_post(comment, hidden=bool(comment.get("minimized"))) for comment in by_people]
        texts = [reply["text"] for reply in replies if not reply["hidden"]]
        if status == Status.DUPLICATE:
            texts.insert(0, question["text"])
        hosts = [web_host(self.client.base), urlsplit(issue.get("html_url") or "").netloc]
        number = str(issue["number"])
        master = ""
        if status != Status.OPEN:
            master = claimed_master(texts, number=number, repository=self.path, hosts=hosts)
        content = {
            "source": self.source.name,
            "external_id": number,
            "url": issue.get("html_url"),
            "title": issue["title"],
            "status": status,
            "private": private,
            "labels": names(issue.get("labels")),
            "assignee": _login(issue.get("assignee")),
            "posts": [question, *replies],
        }
        return Entry(f"Issue {number}", content, str(Stamp(changed_at(issue), master)))

    def write(self, method: str, address: str, text: str) -> Comment:
        return dict(self.client.write(method, address, {"body": text}))

    def privacy_warning(self) -> Caution:
        return PrivacyCaution(
            self.path,
            "This repository is private, and its issues will be public on your site. "
            "Run the command with --private to make them private, "
            "also those that are stored already.",
        )

    def _claim(self, number: str, master: str, *, is_new: bool) -> DuplicateClaim:
        return DuplicateClaim(
            f"Issue {number}", (self.source.name, number), (self.source.name, master), is_new
        )


def _post(post: Issue | Comment, **fields: Any) -> dict[str, Any]:
    author = _login(post.get("user"))
    return post_entry(
        post.get("body"),
        author=author,
        created_at=post["created_at"],
        external_id=post["id"],
        **fields,
    )


def _login(user: dict[str, Any] | None) -> str:
    return str((user or {}).get("login") or "")
