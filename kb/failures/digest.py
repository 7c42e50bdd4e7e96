"""Last week's insights, for the people and webhooks that asked for them."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from issues import access
from issues.actions.webhooks import webhooks_for
from issues.models import Topic, User, Webhook
from issues.notifications.mail import address_of, attempting_mail
from issues.text import summary
from kb.failures.insights import Insights, Trend, insights_for
from kb.failures.periods import Period

_LISTED = 3
_TITLE_LENGTH = 90


def send_due() -> None:
    """Send the digest of the last whole week, from Monday to Sunday, to whoever has not had it."""
    today = timezone.now().date()
    week = Period.ending(today - timedelta(days=today.weekday() + 1), days=7)
    for hook in webhooks_for(Topic.DIGEST):
        if not _has_had(hook, week):
            viewer = access.limited_to_space(access.Anyone(hook.space_id), hook.space)
            _queue(hook, insights_for(viewer, week))
    if settings.SENDS_MAIL:
        is_due = Q(digest_sent_at=None) | Q(digest_sent_at__lt=week.end)
        with attempting_mail():
            for user in User.objects.filter(is_due, wants_digest=True):
                _mail(user, week)


def _has_had(hook: Webhook, week: Period) -> bool:
    return hook.deliveries.filter(topic=Topic.DIGEST, created_at__gte=week.end).exists()


@transaction.atomic
def _queue(hook: Webhook, found: Insights) -> None:
    is_still_there = Webhook.objects.filter(pk=hook.pk).select_for_update(no_key=True).first()
    if not is_still_there or _has_had(hook, found.period) or _is_empty(found):
        return
    with translation.override(hook.language):
        text = "\n".join(_lines(found))
    details = {
        "since": found.period.first.isoformat(),
        "until": found.period.last.isoformat(),
        "threads": found.threads,
        "failures": {
            name: [one.failure.group.pk for one in getattr(found, name)] for name in _headings()
        },
    }
    path = _path(found) + (f"&space={hook.space.slug}" if hook.space else "")
    hook.deliveries.create(topic=Topic.DIGEST, text=text, path=path, details=details)


def _mail(user: User, week: Period) -> None:
    address = address_of(user)
    # Noting it first keeps two senders apart.
    row = User.objects.filter(pk=user.pk)
    unsent = row.filter(digest_sent_at=user.digest_sent_at)
    if not address or not unsent.update(digest_sent_at=timezone.now()):
        return
    found = insights_for(user, week)
    if _is_empty(found):
        return
    try:
        with translation.override(user.language or settings.LANGUAGE_CODE):
            _message(found, address).send()
    except OSError:
        row.update(digest_sent_at=user.digest_sent_at)
        raise


def _message(found: Insights, address: str) -> EmailMessage:
    lines = list(_lines(found, settings.SITE_URL))
    stop = _("To stop this digest: %(url)s") % {"url": settings.SITE_URL + reverse("account")}
    body = "\n".join([*lines, "", settings.SITE_URL + _path(found), "", stop])
    headers = {"Auto-Submitted": "auto-generated"}
    return EmailMessage(f"[Dejalog] {lines[0]}", body, to=[address], headers=headers)


def _is_empty(found: Insights) -> bool:
    return not (found.threads or found.top)


def _path(found: Insights) -> str:
    return reverse("insights", query={"since": found.period.first, "until": found.period.last})


def _headings() -> dict[str, str]:
    return {
        "regressed": _("Regressed"),
        "top": _("Top failures"),
        "new": _("New failures"),
        "rising": _("Rising failures"),
    }


def _lines(found: Insights, site_url: str = "") -> Iterator[str]:
    """With the site's address, each failure gets its link. A chat has no room for those."""
    week = {"first": found.period.first, "last": found.period.last}
    yield _("Weekly digest, %(first)s to %(last)s") % week
    counts = {
        "threads": found.threads,
        "answered": found.first_reply.threads,
        "fixed": found.fix.threads,
    }
    yield _("New threads: %(threads)d. Answered: %(answered)d. Fixed: %(fixed)d.") % counts
    for name, heading in _headings().items():
        if trends := getattr(found, name)[:_LISTED]:
            yield from ("", heading)
            yield from (_line(trend, site_url) for trend in trends)


def _line(trend: Trend, site_url: str) -> str:
    title = summary.shorten(trend.failure.title, _TITLE_LENGTH)
    counts = _("threads: %(threads)d, runs: %(runs)d") % {
        "threads": trend.threads,
        "runs": trend.runs,
    }
    link = f"\n  {site_url}{trend.failure.group.get_absolute_url()}" if site_url else ""
    return f"- {title} ({counts}){link}"
