"""Tell the people who fixed a failure that it is back, once for each time that it comes back."""

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Q

from issues.access import is_maintainer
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
    everything = Sightings(Member.objects.all(), Occurrence.objects.all()).of_failures(failure_ids)
    if not fixed_versions(everything):
        return
    public = Sightings.visible_to(AnonymousUser()).of_failures(failure_ids)
    with transaction.atomic():
        failure = FailureGroup.objects.select_for_update(no_key=True).get(pk=failure_ids[0])
        _announce(failure, public, Audience.EVERYONE)
        _announce(failure, everything, Audience.MAINTAINERS)


def _announce(failure: FailureGroup, sightings: Sightings, audience: Audience) -> None:
    showing = regressions(failure.pk, sightings)
    members = failure.members.filter(thread__in=showing)
    if not showing:
        failure.members.filter(announced_to=audience).update(announced_to=Audience.NOBODY)
    elif not members.filter(announced_to__gte=audience).exists():
        thread = Thread.objects.get(pk=max(showing))
        _tell(failure, thread, showing[thread.pk], audience)
    members.filter(announced_to__lt=audience).update(announced_to=audience)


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
        people = {person for person in people if is_maintainer(person)}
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
