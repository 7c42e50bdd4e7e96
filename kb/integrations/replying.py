"""Write at most one comment on a new issue, and keep it true."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access
from issues.errors import ConflictError
from issues.models import Status, Thread, User
from issues.models.threads import OPEN_IN_SPACE, PUBLIC
from issues.transfer.client import DeniedError, MissingError, ThrottledError
from issues.transfer.records import SourceError
from issues.transfer.remote import Source
from kb.fixes.reading import has_sure_fix
from kb.integrations.services import repository_of, service_of
from kb.integrations.wording import Comment, mark_for, suggestion_for, withdrawal_for
from kb.models import Connection, SourceReply

State = SourceReply.State

_NEW_FOR = timedelta(days=3)
_KEPT_CURRENT_FOR = timedelta(days=30)


def answer_new_issues(connection: Connection) -> None:
    """The caller holds the connection's lease, so nobody else writes its comments meanwhile."""
    problem = None
    for thread in _to_consider(connection).order_by("pk"):
        # Read again for each issue, so that switching replies off takes effect at once.
        live = Connection.objects.filter(pk=connection.pk, is_active=True).first()
        if live is None:
            return
        row = SourceReply.objects.filter(thread=thread)
        started_at = timezone.now()
        try:
            _consider(live, thread)
        except ThrottledError:
            raise
        except SourceError as error:
            row.update(error=str(error))
            problem = f"The reply to issue {thread.external_id} was not sent. {error}"
        else:
            row.update(error="", checked_at=started_at)
    if problem:
        raise SourceError(problem)


@transaction.atomic
def decide(actor: User, reply: SourceReply, *, is_approved: bool, seen_digest: str) -> None:
    """Approve a draft as it was read, or dismiss it for good."""
    access.require_maintainer(actor, reply.thread.space_id)
    draft = SourceReply.objects.filter(pk=reply.pk, state=State.DRAFT)
    state = State.APPROVED if is_approved else State.DISMISSED
    if not draft.update(state=state, approved_digest=seen_digest):
        raise ConflictError(_("Someone has dealt with this draft already."))
    if is_approved:
        Connection.objects.filter(pk=reply.connection_id).update(due_at=timezone.now())


def _to_consider(connection: Connection) -> QuerySet[Thread]:
    """Return the new issues, and those whose comment may have to change."""
    now = timezone.now()
    quotable = _quotable(connection).filter(pk=OuterRef("case"))
    has_changed = Q(case__updated_at__gt=F("checked_at")) | Q(
        thread__updated_at__gt=F("checked_at")
    )
    is_recent = Q(created_at__gte=now - _KEPT_CURRENT_FOR)
    is_outdated = ~Q(comment_id="") & (has_changed | ~Q(error="") | ~Exists(quotable))
    followed = connection.source_replies.filter(is_recent | is_outdated)
    wanted = Q(pk__in=followed.values("thread"))
    if connection.replies_since:
        since = max(connection.replies_since, now - _NEW_FOR)
        wanted |= Q(created_at__gte=since, status=Status.OPEN) & ~has_sure_fix()
    return Thread.objects.filter(wanted, source=connection.source, jobs=None)


def _consider(connection: Connection, thread: Thread) -> None:
    reply = SourceReply.objects.filter(thread=thread).first()
    is_off = connection.replies == Connection.Replies.OFF
    if reply and reply.state == State.DISMISSED and not reply.comment_id:
        return
    comment = suggestion_for(connection, thread, relink=True)
    if reply is None:
        if comment is None or is_off:
            return
        reply = SourceReply.objects.create(thread=thread, connection=connection, state=State.DRAFT)
    row = SourceReply.objects.filter(pk=reply.pk)
    if not reply.comment_id and (is_off or not thread.is_unsolved):
        comment = None
    # An approved reply may have reached the source just before a crash.
    if comment is None and not reply.comment_id and reply.state != State.APPROVED:
        row.filter(state=State.DRAFT).delete()
        return
    comment = comment or withdrawal_for(connection, thread)
    if comment.digest == reply.sent_digest:
        row.update(state=State.SENT)
    elif _may_send(connection, reply, comment):
        _send(connection, reply, comment)
    elif reply.comment_id and reply.case and not _is_quotable(connection, reply.case):
        _send(connection, reply, withdrawal_for(connection, thread))
    elif reply.state != State.DISMISSED:
        row.filter(state=reply.state).update(state=State.DRAFT)


def _is_quotable(connection: Connection, case: Thread) -> bool:
    return _quotable(connection).filter(pk=case.pk).exists()


def _quotable(connection: Connection) -> QuerySet[Thread]:
    is_beside_it = Q(source=connection.source) & OPEN_IN_SPACE
    is_seen_there = is_beside_it if settings.PRIVATE_SITE else is_beside_it | PUBLIC
    return Thread.objects.filter(is_seen_there, fix_basis__gt="")


def _may_send(connection: Connection, reply: SourceReply, comment: Comment) -> bool:
    if comment.case is None or connection.replies == Connection.Replies.AUTOMATIC:
        return True
    if reply.state == State.APPROVED:
        return reply.approved_digest == comment.digest
    # What is out already must not go on quoting a text that has since been edited or purged.
    return bool(reply.comment_id) and comment.case.pk == reply.case_id


def _send(connection: Connection, reply: SourceReply, comment: Comment) -> None:
    row = SourceReply.objects.filter(pk=reply.pk)
    row.update(state=State.APPROVED, approved_digest=comment.digest)
    try:
        comment_id = _write(connection, reply, comment)
    except DeniedError:
        raise
    except MissingError:
        comment_id = ""  # Someone has deleted the comment or the issue, which is not argued with.
    state = State.SENT if comment_id else State.DISMISSED
    row.update(state=state, comment_id=comment_id, case=comment.case, sent_digest=comment.digest)


def _write(connection: Connection, reply: SourceReply, comment: Comment) -> str:
    """Return the comment's id. Looking before each first write is what makes a crash harmless."""
    service = service_of(connection)
    repository = repository_of(connection, Source(connection.source, "", False, False))
    number = reply.thread.external_id
    comment_id = reply.comment_id
    if not comment_id:
        mark = mark_for(reply.thread)
        there = service.comments_on(repository, number)
        comment_id = next((str(one["id"]) for one in there if mark in str(one["body"])), "")
    if comment_id:
        service.edit_comment(repository, number, comment_id, comment.text)
    elif comment.case:
        comment_id = str(service.add_comment(repository, number, comment.text)["id"])
    return comment_id
