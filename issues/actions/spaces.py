"""Making and changing spaces, their members and their watchers."""

import re
from collections.abc import Mapping
from typing import Any

from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction
from django.db.models import F
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions.jobs import request_work_on_all
from issues.actions.placing import people_named
from issues.errors import ConflictError, RefusalError
from issues.locks import lock_space
from issues.models import Membership, Space, Thread, User
from issues.models.spaces import GENERAL_ID, GENERAL_NAME, SLUG_LENGTH
from issues.models.threads import UNSOLVED
from issues.text.masks import masked

SETTINGS = ("name", "description", "template", "private", "members_add_labels")
_SLUG = re.compile(rf"[a-z0-9][a-z0-9-]{{0,{SLUG_LENGTH - 1}}}")
_NAME_LENGTH = 100
_DESCRIPTION_LENGTH = 500
_TEMPLATE_LENGTH = 10_000


def restore_general_space(**kwargs: Any) -> None:
    """Make the general space again after `dejalog flush`, which empties every table."""
    if (
        Space._meta.db_table in connection.introspection.table_names()
        and not Space.objects.exists()
    ):
        Space.objects.create(pk=GENERAL_ID, slug="general", name=GENERAL_NAME)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), [Space]):
                cursor.execute(statement)


def create_space(admin: User, slug: str, **fields: Any) -> Space:
    access.require_admin(admin)
    return new_space(slug, fields)


def new_space(slug: str, fields: Mapping[str, Any]) -> Space:
    if not _SLUG.fullmatch(slug):
        message = _("Use up to %(limit)d small letters, digits and hyphens.")
        raise RefusalError(message % {"limit": SLUG_LENGTH}, "slug")
    try:
        with transaction.atomic():
            return Space.objects.create(slug=slug, **_checked({"name": slug, **fields}))
    except IntegrityError:
        raise ConflictError(_("Another space has this short name."), "slug") from None


def set_up_general(general: Space, fields: Mapping[str, Any]) -> None:
    """Give the general space the settings that it had on another site."""
    for name, value in _checked(fields).items():
        setattr(general, name, value)
    general.save()


@transaction.atomic
def change_space(actor: User, space: Space, **fields: Any) -> Space:
    """Change a space's settings. Its slug stays, since addresses, tools and exports hold it."""
    access.require_maintainer(actor, space.pk)
    lock_space(space)
    space.refresh_from_db()
    if fields.pop("slug", space.slug) != space.slug:
        raise RefusalError(_("A space's short name cannot be changed."), "slug")
    was_private = space.private
    for name, value in _checked(fields).items():
        setattr(space, name, value)
    if space.private != was_private:
        _change_privacy(actor, space)
    space.save()
    return space


def _change_privacy(actor: User, space: Space) -> None:
    access.require_admin(actor)
    if space.pk == GENERAL_ID:
        raise RefusalError(_("This space is for everyone, and cannot be private."), "private")
    space.threads.update(in_private_space=space.private, revision=F("revision") + 1)
    Thread.shared_with.through.objects.filter(thread__in=space.threads.public()).delete()
    # Their words now count in other statistics.
    request_work_on_all(space.threads.all())


def set_member(actor: User, space: Space, name: str, role: str) -> Membership:
    access.require_maintainer(actor, space.pk)
    person = _person(name)
    membership, _is_new = space.memberships.update_or_create(user=person, defaults={"role": role})
    _release_assignments(person, space)
    # The space may hold a fix that they could not see before.
    request_work_on_all(person.threads.filter(status__in=UNSOLVED))
    return membership


@transaction.atomic
def remove_member(actor: User, space: Space, name: str) -> None:
    """Take a person out of a space. In a private one they lose what was shared with them too."""
    person = _person(name)
    if person != actor:
        access.require_maintainer(actor, space.pk)
    space.memberships.filter(user=person).delete()
    _release_assignments(person, space)
    if space.private:
        Thread.shared_with.through.objects.filter(user=person, thread__space=space).delete()
        space.watches.filter(user=person).delete()


def _release_assignments(person: User, space: Space) -> None:
    if not access.maintainers_of(space.pk).filter(pk=person.pk).exists():
        assigned = space.threads.filter(assignee=person, status__in=UNSOLVED)
        request_work_on_all(assigned)
        assigned.update(assignee=None)


def watch_space(user: User, space: Space, watching: bool) -> None:
    if watching:
        space.watches.get_or_create(user=user)
    else:
        space.watches.filter(user=user).delete()


def _person(name: str) -> User:
    for person in people_named([name], "name"):
        return person
    raise RefusalError(_("This may not be empty."), "name")


def _checked(fields: Mapping[str, Any]) -> dict[str, Any]:
    checked = {name: fields[name] for name in SETTINGS if name in fields}
    for name, length in (("name", _NAME_LENGTH), ("description", _DESCRIPTION_LENGTH)):
        if name in checked:
            checked[name] = limits.clean_line(checked[name], name, length)
    if "template" in checked:
        template = limits.within_characters(checked["template"], "template", _TEMPLATE_LENGTH)
        checked["template"] = masked(template)
    if checked.get("name") == "":
        raise RefusalError(_("This may not be empty."), "name")
    return checked
