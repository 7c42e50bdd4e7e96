"""Step 4: store links from a thread to those that may hold its fix. Nothing is analysed here."""

from django.db import transaction
from django.db.models import Case, F, IntegerField, When

from issues.models import Thread
from kb.links.audiences import reaches_of
from kb.links.matches import offers_its_fix
from kb.links.ranking import best_in, report_of
from kb.matching.verdicts import Verdict
from kb.models import Link, LinkGeneration, ShownFix
from kb.models.links import Audience


def link(thread_id: int) -> None:
    """Rebuild those of a thread's links that are stale."""
    generations = LinkGeneration.objects.filter(thread=thread_id)
    generation = generations.select_related("thread__author").first()
    if generation is None or generation.is_fresh:
        return
    thread = generation.thread
    stale = Audience(generation.stale_for)
    report = report_of(thread)
    links = [
        Link(thread=thread, audience=reach.audience.value, **vars(result))
        for reach in reaches_of(thread)
        if reach.audience in stale
        for result in best_in(report, thread, reach)
    ]
    # A request that came meanwhile keeps its audiences stale.
    still_stale = Case(
        When(requested=generation.requested, then=0),
        default=F("stale_for"),
        output_field=IntegerField(),
    )
    with transaction.atomic():
        not_overtaken = generations.filter(built__lt=generation.requested)
        if not_overtaken.update(built=generation.requested, stale_for=still_stale):
            thread.links.filter(audience__in=list(stale)).delete()
            Link.objects.bulk_create(links)
            _note_shown_fix(thread, [one for one in links if one.audience == Audience.READERS])


def _note_shown_fix(thread: Thread, links: list[Link]) -> None:
    offering = [
        one.target_id for one in links if one.verdict != Verdict.WEAK and offers_its_fix(one.result)
    ]
    with_fix = Thread.objects.filter(pk__in=offering, fix_basis__gt="")
    if thread.is_unsolved and with_fix.exists():
        ShownFix.objects.bulk_create([ShownFix(thread=thread)], ignore_conflicts=True)
