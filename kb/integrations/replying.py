"""Write at most one comment on a new issue, and keep it true."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from issues import access
from issues.errors import ConflictError
from issues.models import Status, Thread, User
from issues.models.threads import OPEN_IN_SPACE, PUBLIC
from issues.transfer.client import MissingError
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
    for thread in _to_consider(connection).order_by("pk"):
        # Read again for each issue, so that switching replies off takes effect at once.
        live = Connection.objects.filter(pk=connection.pk, is_active=True).first()
        if live is None or live.replies == Connection.Replies.OFF:
            return
        _consider(live, thread)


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
    if connection.replies_since is None:
        return Thread.objects.none()
    now = timezone.now()
    is_new = Q(created_at__gte=max(connection.replies_since, now - _NEW_FOR), status=Status.OPEN)
    quotable = _quotable(connection).filter(pk=OuterRef("case"))
    is_live = Q(created_at__gte=now - _KEPT_CURRENT_FOR) | ~Q(state=State.SENT) | ~Exists(quotable)
    followed = connection.source_replies.filter(is_live)
    threads = Thread.objects.filter(source=connection.source, jobs=None)
    return threads.filter((is_new & ~has_sure_fix()) | Q(pk__in=followed.values("thread")))


def _consider(connection: Connection, thread: Thread) -> None:
    reply = SourceReply.objects.filter(thread=thread).first()
    if reply and reply.state == State.DISMISSED and not reply.comment_id:
        return
    comment = suggestion_for(connection, thread, relink=True)
    if reply is None:
        if comment is None:
            return
        reply = SourceReply.objects.create(thread=thread, connection=connection, state=State.DRAFT)
    row = SourceReply.objects.filter(pk=reply.pk)
    # An approved reply may have reached the source just before a crash.
    is_out = bool(reply.comment_id) or reply.state == State.APPROVED
    if not is_out and (comment is None or not thread.is_unsolved):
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
    except MissingError as error:
        # The issue is locked, or someone has deleted the comment. Neither is argued with.
        row.update(state=State.DISMISSED, comment_id="", error=str(error))
        return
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
