"""Word a reply that points to an earlier case."""

from django.db.models import Q
from django.utils.translation import gettext as _

from issues import access
from issues.errors import RefusalError
from issues.models import FixBasis, Thread
from issues.text.quoting import inert
from kb.access import visible_articles
from kb.fixes.reading import fix_of


def reply_with_case(viewer: access.Viewer, thread: Thread, case_id: int) -> str:
    case = access.visible_to(viewer).filter(pk=case_id).first()
    if case is None:
        raise RefusalError(_("There is no such thread, or it is private."))
    if not case.is_seen_with(thread):
        raise RefusalError(_("That case is private, and this thread's readers may not see it."))
    fix = fix_of(case)
    if fix is None:
        return _("This looks like #%(number)d.") % {"number": case.pk} + "\n"
    if fix.basis == FixBasis.LIKELY:
        lead = _("This looks like #%(number)d, where this was suggested:")
    else:
        lead = _("This looks like #%(number)d, where this worked:")
    return f"{lead % {'number': case.pk}}\n\n{inert(fix.excerpt)}\n"


def reply_with_article(viewer: access.Viewer, thread: Thread, article_id: int) -> str:
    articles = visible_articles(viewer).filter(pk=article_id, published=True)
    is_seen_here = Q(space=None) | Q(space__private=False) | Q(space=thread.space_id)
    article = articles.filter(is_seen_here).first()
    if article is None:
        raise RefusalError(_("That case is private, and this thread's readers may not see it."))
    lead = _("This looks like a [known issue](%(url)s):") % {"url": article.get_absolute_url()}
    return f"{lead}\n\n{inert(article.fix)}\n"
