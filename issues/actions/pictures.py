"""Give a picture the text that it shows. From then on it is also a log."""

from django.db import transaction
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions import notifications
from issues.actions.jobs import locked
from issues.actions.posts import withdraw_text
from issues.actions.timeline import record_event
from issues.attachments.storing import set_text
from issues.errors import ConflictError, RefusalError
from issues.models import Attachment, Event, Notification, User
from issues.text.masks import Masker, secret_ids

Recognition = Attachment.Recognition


@transaction.atomic
def store_recognised_text(picture: Attachment, text: str) -> None:
    """Store what a machine read, unless a person has typed the text meanwhile."""
    unread = Attachment.objects.filter(pk=picture.pk, recognition="")
    picture = unread.select_for_update().first() or Attachment()
    if picture.post is None:
        return
    post = picture.post
    masked = Masker(text).mask(text)
    picture.recognition = Recognition.READ
    picture.shows_secret = masked != text
    set_text(picture, masked)
    if picture.shows_secret:
        kind = Notification.Kind.SECRET_SHOWN
        notifications.notify([picture.uploader], post.thread, kind, None, post=post)


@transaction.atomic
def correct_text(
    actor: User, picture: Attachment, text: str, seen: str | None = None
) -> Attachment:
    """Replace a picture's text. `seen` is the text that the editor started from."""
    post = picture.post
    if post is None or picture.kind != Attachment.Kind.IMAGE:
        raise RefusalError(_("Only a posted picture has a text to correct."), "text")
    access.require_authorship(actor, post)
    thread = locked(post.thread)
    picture = Attachment.objects.select_for_update().get(pk=picture.pk)
    stored = picture.recognized_text or ""
    text = limits.clean_post(text, limits.masker_for([text], keep=secret_ids(stored)))
    if text.split() == stored.split() and picture.recognition:
        return picture
    if seen is not None and seen.split() != stored.split():
        raise ConflictError(_("Someone else has edited this post since you began."), "text")
    picture.recognition = Recognition.CORRECTED
    set_text(picture, text)
    withdraw_text(thread, post)
    if not post.internal:
        record_event(thread, Event.Kind.EDITED, actor, post=post)
    return picture
