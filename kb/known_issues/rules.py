"""Rules are tried when a report is shown, so a new article applies to old threads at once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from issues.errors import RefusalError
from issues.models import Post, Thread
from issues.models.threads import ThreadQuerySet
from issues.text.patterns import Regex, regex
from issues.text.terminal import without_escapes
from kb.analysis.signature import signature_of
from kb.analyzer import analyzer
from kb.matching.profile import CauseLike
from kb.models import AttachmentAnalysis, Cause, KnownIssue

MAX_RULE_LENGTH = 500
MAX_PREVIEWED = 30
MAX_SCANNED = 5_000
_MAX_PROGRAM_SIZE = (
    2_000  # RE2 is linear in the text, but its cost per byte grows with the pattern.
)
_MAX_HITS = 5


def check_rule(kind: str, rule: str) -> None:
    if not rule.strip():
        raise RefusalError(_("Give the line or the pattern that this article is for."), "rule")
    if kind == KnownIssue.RuleKind.PATTERN:
        try:
            pattern = _compiled(rule)
        except ValueError as error:
            raise RefusalError(
                _("This is not an RE2 pattern: %(problem)s") % {"problem": error}, "rule"
            ) from None
        if pattern.search(b""):
            raise RefusalError(_("This pattern would match every text."), "rule")
        if pattern.programsize > _MAX_PROGRAM_SIZE:
            raise RefusalError(_("This pattern is too complex. Use smaller repeat counts."), "rule")


def with_rule() -> QuerySet[KnownIssue]:
    """Return all but the how-to articles, which people find by searching."""
    return KnownIssue.objects.exclude(rule="")


def known_issues_for(
    texts: Iterable[str], causes: Sequence[CauseLike], among: QuerySet[KnownIssue]
) -> list[KnownIssue]:
    """Return the articles whose rule hits a report. The texts are read only if a rule needs it."""
    articles = list(among.exclude(rule="").filter(published=True).order_by("-updated_at"))
    by_pattern = [one for one in articles if one.rule_kind == KnownIssue.RuleKind.PATTERN]
    by_line = [one for one in articles if one.rule_kind == KnownIssue.RuleKind.SIGNATURE]
    signatures = {cause.signature for cause in causes}
    hits = {article for article in by_line if _signature(article.rule) in signatures}
    if by_pattern:
        for data in map(_searchable, texts):
            hits |= {article for article in by_pattern if _compiled(article.rule).search(data)}
    return [article for article in articles if article in hits][:_MAX_HITS]


def known_issues_of(
    thread: Thread, causes: Sequence[CauseLike], among: QuerySet[KnownIssue]
) -> list[KnownIssue]:
    texts = (text for _thread_id, text in _report_texts([thread.pk]))
    return known_issues_for(texts, causes, among.filter(Q(space=None) | Q(space=thread.space_id)))


def hits_among(
    articles: Sequence[KnownIssue], thread_ids: Collection[int]
) -> set[tuple[KnownIssue, int]]:
    """Return each article with each of the threads that its rule hits."""
    by_pattern = [one for one in articles if one.rule_kind == KnownIssue.RuleKind.PATTERN]
    by_signature = defaultdict(list)
    for article in set(articles).difference(by_pattern):
        by_signature[_signature(article.rule)].append(article)
    causes = Cause.objects.filter(signature__in=by_signature, thread__in=thread_ids)
    hits = {
        (article, thread_id)
        for thread_id, signature in causes.values_list("thread", "signature")
        for article in by_signature[signature]
    }
    for thread_id, text in _report_texts(thread_ids) if by_pattern else ():
        data = _searchable(text)
        hits |= {(one, thread_id) for one in by_pattern if _compiled(one.rule).search(data)}
    limited = Thread.objects.filter(pk__in=[pk for one, pk in hits if one.space_id])
    space_ids = dict(limited.values_list("pk", "space"))
    return {(one, pk) for one, pk in hits if one.space_id in (None, space_ids.get(pk))}


def preview(kind: str, rule: str, among: ThreadQuerySet) -> tuple[list[Thread], int]:
    """Return the newest threads that a rule hits, and how many it hits in all."""
    if kind == KnownIssue.RuleKind.SIGNATURE:
        hit = among.filter(pk__in=Cause.objects.filter(signature=_signature(rule)).values("thread"))
    else:
        recent_ids = list(among.order_by("-pk").values_list("pk", flat=True)[:MAX_SCANNED])
        pattern = _compiled(rule)
        hit_ids = {
            pk for pk, text in _report_texts(recent_ids) if pattern.search(_searchable(text))
        }
        hit = among.filter(pk__in=hit_ids)
    return list(hit.with_masters().order_by("-pk")[:MAX_PREVIEWED]), hit.count()


def _report_texts(thread_ids: Collection[int]) -> Iterator[tuple[int, str]]:
    """Yield what patterns search, with its thread's id.

    That is each question, each post with a thread's first cause, and the logs attached to them.
    """
    is_leading = Exists(Cause.objects.leading().filter(post=OuterRef("pk")))
    posts = Post.objects.filter(Q(number=0) | is_leading, thread__in=thread_ids).order_by()
    files = AttachmentAnalysis.objects.filter(attachment__post__in=posts)
    extracts = files.values_list("attachment__post__thread", "extract")
    yield from posts.values_list("thread", "text").union(extracts, all=True).iterator(20)


def _searchable(text: str) -> bytes:
    return without_escapes(text).encode()


@lru_cache(maxsize=1_024)
def _compiled(rule: str) -> Regex:
    return regex(f"(?m){rule}")


@lru_cache(maxsize=4_096)
def _signature(rule: str) -> str:
    """Return a rule's signature, which is the same with or without a logger's prefix."""
    cause = analyzer().explain(rule, 1)
    return cause.signature if cause else signature_of(rule)
