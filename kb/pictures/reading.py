"""Read a picture that someone looks up, or those that a thread holds."""

import logging
import time
from typing import IO

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from issues import access, limits
from issues.actions import jobs
from issues.actions.pictures import store_recognised_text
from issues.errors import RateLimitError, RefusalError
from issues.models import Attachment, Thread
from issues.text.masks import masked
from issues.throttling import count_picture
from kb.pictures import engine
from kb.pictures.misreadings import mended
from kb.search.index import SiteCorpus
from kb.search.scopes import scopes_for

logger = logging.getLogger(__name__)

_SECONDS_FOR_A_THREAD = 45  # Its other pictures are left for a later turn.


def look_at(request: HttpRequest, file: IO[bytes]) -> str:
    """Return the masked text of a picture that is not stored."""
    if file.seek(0, 2) > settings.MAX_PICTURE_BYTES:
        raise limits.too_large(settings.MAX_PICTURE_BYTES)
    file.seek(0)
    if engine.is_installed():
        count_picture(request)
    if text := _text_of(file, request.user):
        return masked(text)
    raise RefusalError(_("No text was found in this picture."), "text")


def unread_pictures() -> QuerySet[Attachment]:
    if not engine.is_installed():
        return Attachment.objects.none()
    return Attachment.objects.filter(kind=Attachment.Kind.IMAGE, recognition="", post__isnull=False)


def read_pictures_of(thread: Thread) -> None:
    deadline = time.monotonic() + _SECONDS_FOR_A_THREAD
    for picture in unread_pictures().filter(post__thread=thread):
        if time.monotonic() > deadline:
            return
        try:
            with picture.file.open("rb") as file:
                text = _text_of(file, access.Anyone(thread.space_id))
        except RateLimitError:
            return
        except (FileNotFoundError, RefusalError) as error:
            logger.warning("Attachment %d cannot be read: %s", picture.pk, error)
            text = ""
        store_recognised_text(picture, text)


def request_one_more() -> None:
    """Have the worker take up a thread with unread pictures, such as an imported one."""
    waiting = Thread.objects.filter(pk__in=unread_pictures().values("post__thread"), jobs=None)
    if thread := waiting.order_by("-pk").first():
        jobs.request_work(thread)


def _text_of(file: IO[bytes], reader: access.Viewer) -> str:
    return mended(engine.recognise(file), SiteCorpus(access.visible_to(reader), scopes_for(reader)))
