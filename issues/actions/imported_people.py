"""Accounts that stand for the people whom an import names. None can sign in."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from issues import access
from issues.actions.placing import people_named
from issues.actions.subscriptions import start_watching
from issues.errors import ConflictError, RefusalError
from issues.models import Attachment, Post, Thread, User
from issues.transfer.records import ThreadRecord

_UNKNOWN_AUTHOR = "unknown"


class People:
    """The accounts for some records. Those that are missing are created."""

    def __init__(self, records: Sequence[ThreadRecord]) -> None:
        names = {}
        for record in records:
            named = [post.author for post in record.posts]
            if record.assignee:
                named.append(record.assignee)
            for name in named:
                names[_username(record.source, name)] = name or _UNKNOWN_AUTHOR
        self._accounts = User.objects.select_related("linked_to").in_bulk(
            names, field_name="username"
        )
        if missing := sorted(names.keys() - self._accounts.keys()):
            new = [_account(username, names[username]) for username in missing]
            User.objects.bulk_create(new, ignore_conflicts=True)
            self._accounts |= User.objects.in_bulk(missing, field_name="username")

    def named(self, source: str, name: str) -> User:
        account = self._accounts[_username(source, name)]
        return account.linked_to or account


def unlinked_people(admin: User) -> QuerySet[User]:
    access.require_admin(admin)
    return User.objects.exclude(imported_name="").filter(linked_to=None)


def with_source(people: QuerySet[User]) -> Any:
    """Add each imported person's `source`, since two trackers may have people of one name."""
    posts = Post.with_notes.filter(author=OuterRef("pk")).order_by()
    return people.annotate(source=Subquery(posts.values("thread__source")[:1]))


@transaction.atomic
def link_to_account(admin: User, imported: User, username: str) -> User:
    """Give what an imported person wrote, now and in later imports, to a local account."""
    accounts = people_named([username], "account")
    if not accounts:
        raise RefusalError(_("This may not be empty."), "account")
    (account,) = accounts
    if not unlinked_people(admin).filter(pk=imported.pk).update(linked_to=account):
        raise ConflictError(_("This person is already linked to an account."))
    asked = Thread.objects.filter(author=imported)
    for thread in asked:
        start_watching(account, thread)
    asked.update(author=account)
    Thread.objects.filter(assignee=imported).update(assignee=account)
    Post.with_notes.filter(author=imported).update(author=account)
    Attachment.objects.filter(uploader=imported).update(uploader=account)
    return account


def username_prefix(source: str) -> str:
    """Return how a source's user names begin. Local ones cannot hold a colon, so none collides."""
    return f"imported:{_short_hash(source)}:"


def _account(username: str, name: str) -> User:
    return User(
        username=username, imported_name=name, is_active=False, password=UNUSABLE_PASSWORD_PREFIX
    )


def _username(source: str, name: str) -> str:
    return username_prefix(source) + _short_hash(name or _UNKNOWN_AUTHOR)


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
