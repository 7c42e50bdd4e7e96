"""Step 4: store links from a thread to those that may hold its fix. Nothing is analysed here."""

from django.db import transaction

from issues import access
from issues.models import Thread
from issues.models.threads import ThreadQuerySet
from kb.links.matches import MAX_CLOSEST_SHOWN, environment_of, offers_its_fix
from kb.matching.ordering import Result
from kb.matching.profile import Report
from kb.matching.verdicts import Verdict
from kb.models import AttachmentAnalysis, Link, LinkGeneration, ShownFix
from kb.search.index import SiteCorpus
from kb.search.similar import find_similar, resolved

_MAX_STORED = 10  # More than are shown, for when a target is reopened or dismissed.


def link(thread_id: int) -> None:
    """Rebuild a thread's links, if they are stale."""
    generation = LinkGeneration.objects.filter(thread=thread_id).select_related("thread").first()
    if generation is None or generation.is_fresh:
        return
    results = _results(generation.thread)
    with transaction.atomic():
        not_overtaken = LinkGeneration.objects.filter(pk=thread_id, built__lt=generation.requested)
        if not_overtaken.update(built=generation.requested):
            Link.objects.filter(thread=thread_id).delete()
            Link.objects.bulk_create(Link(thread_id=thread_id, **vars(one)) for one in results)
            _note_shown_fix(generation.thread, results)


def report_of(thread: Thread) -> Report:
    """Return a thread as it is matched, from what its analysis stored."""
    question = thread.posts.get(number=0)
    files = AttachmentAnalysis.objects.filter(attachment__post=question).order_by("pk")
    text = "\n".join([question.text, *files.values_list("extract", flat=True)])
    causes = list(thread.causes.defer("context"))
    return Report(thread.title, text, causes, thread.created_at, environment_of(thread))


def _note_shown_fix(thread: Thread, results: list[Result]) -> None:
    offering = [
        one.target_id for one in results if one.verdict != Verdict.WEAK and offers_its_fix(one)
    ]
    with_fix = Thread.objects.public().filter(pk__in=offering, fix_basis__gt="")
    if thread.is_unsolved and with_fix.exists():
        ShownFix.objects.bulk_create([ShownFix(thread=thread)], ignore_conflicts=True)


def _results(thread: Thread) -> list[Result]:
    """Rank each audience's threads apart, so that none loses a link to one that it cannot see."""
    report = report_of(thread)
    others = resolved(Thread.objects.exclude(pk=thread.pk))
    results = []
    for audience in access.audiences_of(thread):
        corpus = SiteCorpus(others & audience.added, is_thorough=audience.is_main)
        results += _best(report, corpus, others & audience.visible, thread)
    return results


def _best(report: Report, corpus: SiteCorpus, masters: ThreadQuerySet, own: Thread) -> list[Result]:
    if not corpus.threads.exists():
        return []
    found = find_similar(report, corpus, masters, own=own)
    strong = [result for result in found if result.verdict != Verdict.WEAK]
    weak = [result for result in found if result.verdict == Verdict.WEAK]
    return strong[:_MAX_STORED] + weak[:MAX_CLOSEST_SHOWN]
