"""Tell the people who fixed a failure that it is back, once for each time that it comes back."""

from django.db import transaction
from django.db.models import Q, QuerySet

from issues import access
from issues.actions.notifications import notify_of_regression
from issues.actions.webhooks import queue_webhooks
from issues.models import Event, Notification, Thread, Topic, User
from kb.failures.regressions import Comparison, fixed_versions, regressions
from kb.failures.sightings import Sightings
from kb.fixes.reading import fix_of
from kb.models import FailureGroup, Member, Occurrence

Audience = Member.Audience
_NAMES_THE_FIX = Q(kind__in=[Event.Kind.ACCEPTED, Event.Kind.RELEASED]) | Q(field="fixed_in")


def announce_regressions(thread: Thread) -> None:
    """Announce what a change to this thread may have shown of its failure."""
    failure_ids = list(Member.objects.filter(thread=thread).values_list("failure", flat=True))
    if not failure_ids:
        return
    everything = Sightings(Member.objects.all(), Occurrence.objects.all()).of_failures(failure_ids)
    if not fixed_versions(everything):
        return
    public = Sightings.visible_to(access.Anyone()).of_failures(failure_ids)
    with transaction.atomic():
        failure = FailureGroup.objects.select_for_update(no_key=True).get(pk=failure_ids[0])
        _announce(failure, public, public.members, Audience.EVERYONE)
        if thread.in_private_space:
            inside = Sightings.visible_to(access.Anyone(thread.space_id)).of_failures(failure_ids)
            own = inside.members.filter(thread__space=thread.space_id)
            _announce(failure, inside, own, Audience.EVERYONE)
        _announce(failure, everything, everything.members, Audience.MAINTAINERS)


def _announce(
    failure: FailureGroup, sightings: Sightings, among: QuerySet[Member], audience: Audience
) -> None:
    """Tell an audience of a regression that it sees in one of some threads."""
    found = regressions(failure.pk, sightings)
    showing = among.filter(thread__in=found)
    newest = showing.select_related("thread").order_by("thread").last()
    if newest is None:
        among.filter(announced_to__gte=audience).update(announced_to=Audience.NOBODY)
    elif not showing.filter(announced_to__gte=audience).exists():
        _tell(failure, newest.thread, found[newest.pk], audience)
    showing.filter(announced_to__lt=audience).update(announced_to=audience)


def _tell(failure: FailureGroup, thread: Thread, found: Comparison, audience: Audience) -> None:
    fixed = Thread.objects.get(pk=found.fixed.thread_id)
    version = found.seen.text if found.seen else ""
    people = _fixers_of(fixed)
    if audience == Audience.EVERYONE:
        details = {
            "id": failure.pk,
            "fixed_in": found.fixed.release.text,
            "seen_in": version,
            "fixed_thread": fixed.pk,
        }
        queue_webhooks(Topic.REGRESSED, thread, thread.author, details={"failure": details})
    else:
        people &= set(access.maintainers_of(thread.space_id))
    told = Notification.objects.filter(
        kind=Notification.Kind.REGRESSION, thread=thread, other=fixed, detail=version
    )
    people -= set(User.objects.filter(pk__in=told.values("user")))
    notify_of_regression(people, thread, fixed, version)


def _fixers_of(thread: Thread) -> set[User]:
    """Return who wrote the fix, who named it or its version, and who was assigned the thread."""
    fix = fix_of(thread)
    deciders = User.objects.filter(pk__in=thread.events.filter(_NAMES_THE_FIX).values("actor"))
    people = {*deciders, thread.assignee, fix.post.author if fix else None}
    return {person for person in people if person}
