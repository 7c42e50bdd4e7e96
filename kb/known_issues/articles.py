"""Writing and finding known issues."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access, limits
from issues.errors import ConflictError, ForbiddenError, RefusalError
from issues.models import Space, Status, Thread, User
from issues.text.masks import masked
from kb.fixes.reading import Fix, fix_of
from kb.known_issues import hits
from kb.known_issues.rules import MAX_RULE_LENGTH, check_rule
from kb.matching import terms
from kb.models import KnownIssue

FIELDS = (
    "title",
    "symptom",
    "cause",
    "fix",
    "affected",
    "fixed_in",
    "rule_kind",
    "rule",
    "published",
)
STARTER_FILE = Path(__file__).with_name("starter.toml")
_MAX_SECTION_LENGTH = 20_000
MAX_VERSION_LENGTH = 200


def holding_words(articles: QuerySet[KnownIssue], query: str) -> QuerySet[KnownIssue]:
    """Keep the articles that hold every word. They are few, so they are read, not indexed."""
    wanted = {part for word in terms.words(query) for part in terms.parts_of(word)}
    rows = articles.values_list(
        "pk", "title", "symptom", "cause", "fix", "affected", "fixed_in", "rule"
    )
    return articles.filter(
        pk__in=[pk for pk, *texts in rows if wanted <= terms.counts_in(" ".join(texts)).keys()]
    )


def suggested_from(thread: Thread) -> dict[str, Any]:
    if thread.status != Status.RESOLVED:
        raise RefusalError(_("Only a resolved thread can become a known issue."), "thread")
    cause = thread.causes.first()
    fix = fix_of(thread)
    environment = thread.diagnosis.environment if hasattr(thread, "diagnosis") else {}
    return {
        "title": thread.title,
        "symptom": f"```\n{cause.text}\n```" if cause else "",
        "fix": text_of(fix) if fix else "",
        "affected": ", ".join(
            environment[key] for key in ("chip", "toolkit") if key in environment
        ),
        "fixed_in": fix.fixed_in if fix else thread.fixed_in,
        "rule": cause.text if cause else "",
    }


def text_of(fix: Fix) -> str:
    return fix.excerpt if fix.post.is_question else fix.post.text


def default_space(actor: User, thread: Thread | None) -> str:
    """Return the slug of the space for a new article, or "" for the whole site."""
    if access.maintains_site(actor):
        return ""
    if thread and access.maintains(actor, thread.space_id):
        return thread.space.slug
    return Space.objects.filter(access.in_maintained_space(actor, "pk"))[0].slug


def create_article(
    actor: User, fields: Mapping[str, Any], thread: Thread | None = None
) -> KnownIssue:
    """Store a new article. One from a private thread starts as a draft, whatever was asked."""
    access.require_any_maintainer(actor)
    content = {
        "space": default_space(actor, thread),
        **(suggested_from(thread) if thread else {}),
        **fields,
    }
    if thread and not thread.is_public:
        content["published"] = False
    return _save(KnownIssue(thread=thread), content, actor)


class EditConflictError(ConflictError):
    """Someone else has changed the same fields. `merged` is their version with the new edit."""

    def __init__(self, names: list[str], merged: dict[str, Any]) -> None:
        super().__init__(_("Someone else has changed this since you began."))
        self.names = names
        self.merged = merged


@transaction.atomic
def edit_article(
    actor: User, article: KnownIssue, fields: Mapping[str, Any], revision_id: int | None = None
) -> KnownIssue:
    """Change an article. Given the revision that the editor began from, keep others' changes."""
    article = KnownIssue.objects.select_for_update().get(pk=article.pk)
    access.require_maintainer(actor, article.space_id)
    if base := article.revisions.filter(pk=revision_id or 0).first():
        current = content_of(article)
        began = {"space": "", **base.content}  # Older revisions name no space.
        fields = {name: value for name, value in fields.items() if value != began[name]}
        both = [name for name in fields if current[name] not in (began[name], fields[name])]
        if both:
            raise EditConflictError(both, current | fields)
    return _save(article, fields, actor)


def content_of(article: KnownIssue) -> dict[str, Any]:
    slug = article.space.slug if article.space else ""
    return {name: getattr(article, name) for name in FIELDS} | {"space": slug}


def load_starter_set() -> int:
    """Add the articles that are missing, and leave the site's edits to the others alone."""
    known = set(KnownIssue.objects.values_list("starter_name", flat=True))
    missing = {
        name: entry
        for name, entry in tomllib.loads(STARTER_FILE.read_text("utf-8")).items()
        if name not in known
    }
    for name, entry in missing.items():
        rule = {"rule_kind": KnownIssue.RuleKind.PATTERN, "rule": entry["pattern"]}
        _save(KnownIssue(starter_name=name, source_url=entry["source"]), entry | rule, None)
    return len(missing)


@transaction.atomic
def _save(article: KnownIssue, fields: Mapping[str, Any], author: User | None) -> KnownIssue:
    before = content_of(article)
    content = _checked(before | {name: fields[name] for name in before if name in fields})
    if author:
        article.space = access.named_space(author, content["space"])
        _require_may_write_in(author, article.space)
    if content != before:
        for name in FIELDS:
            setattr(article, name, content[name])
        article.updated_at = timezone.now()
        article.save()
        article.revisions.create(author=author, content=content, space=article.space)
    if any(content[name] != before[name] for name in ("rule_kind", "rule", "space")):
        hits.start_again(article)
    return article


def _require_may_write_in(author: User, space: Space | None) -> None:
    if not access.maintains(author, space.pk if space else None):
        raise ForbiddenError(_("Choose a space that you maintain."), "space")


def _checked(content: dict[str, Any]) -> dict[str, Any]:
    content["space"] = content["space"] or ""
    lengths = {
        "title": settings.MAX_TITLE_CHARACTERS,
        "affected": MAX_VERSION_LENGTH,
        "fixed_in": MAX_VERSION_LENGTH,
    }
    for name, length in lengths.items():
        content[name] = limits.clean_line(content[name], name, length)
    for name in ("symptom", "cause", "fix"):
        content[name] = masked(limits.within_characters(content[name], name, _MAX_SECTION_LENGTH))
    for name in ("title", "fix"):
        if not content[name].strip():
            raise RefusalError(_("This may not be empty."), name)
    is_how_to = not content["rule"].strip()
    content["rule"] = "" if is_how_to else checked_rule(content["rule_kind"], content["rule"])
    return content


def checked_rule(kind: str, rule: str) -> str:
    """Return a rule as it is stored: a pattern to the letter, a line as any other pasted text."""
    if kind == KnownIssue.RuleKind.PATTERN:
        rule = limits.within_characters(rule, "rule", MAX_RULE_LENGTH)
    else:
        rule = limits.clean_line(rule, "rule", MAX_RULE_LENGTH)
    check_rule(kind, rule)
    return rule
