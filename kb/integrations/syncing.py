"""Keep connected sources in step. A run is cut into turns, so that no worker is held for long."""

import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from issues.locks import lock_until_commit
from issues.text.intake import storable
from issues.transfer.checking import checked
from issues.transfer.client import ThrottledError
from issues.transfer.records import BadRecord, Caution, Entry, PrivacyCaution, Remark, SourceError
from issues.transfer.remote import Source
from kb.integrations import replying
from kb.integrations.services import entries_of
from kb.models import Connection
from kb.pipeline.importing import Import

logger = logging.getLogger(__name__)

INTERVAL = timedelta(minutes=5)
_TURN_SECONDS = 30
_LEASE = timedelta(minutes=10)
_RECHECK_INTERVAL = timedelta(days=1)
_MAX_WARNINGS = 20
_CLAIMING_LOCK = 0x73796E63
_WOULD_PUBLISH = (
    "The repository is private, or the server does not say. Connect it to a private space."
)


def due() -> QuerySet[Connection]:
    return Connection.objects.filter(is_active=True, due_at__lte=timezone.now())


def release_all() -> None:
    """For a process that starts, and knows that it is the only worker."""
    Connection.objects.exclude(leased_until=None).update(leased_until=None)


def take_a_turn() -> None:
    connection = _claim()
    if connection is None:
        return
    turn = _Turn(connection)
    pause = INTERVAL
    error = ""
    try:
        if turn.run():
            replying.answer_new_issues(connection)
        else:
            pause = timedelta()
    except ThrottledError as throttled:
        pause = timedelta(seconds=throttled.seconds)
        error = f"{throttled} The service asked for a pause."
    except SourceError as failure:
        error = str(failure)
    except Exception:
        logger.exception("Could not sync %s", connection)
        error = "The service's answer could not be used. The site's log has the details."
    # Someone who asked for another run meanwhile has moved `due_at`.
    turn.row.filter(due_at=connection.due_at).update(due_at=timezone.now() + pause)
    turn.row.update(leased_until=None, error=storable(error), warnings=turn.warnings)


@transaction.atomic
def _claim() -> Connection | None:
    """Take the connection that has waited longest. One runs at a time, to leave workers free."""
    lock_until_commit(_CLAIMING_LOCK)
    now = timezone.now()
    if Connection.objects.filter(leased_until__gt=now).exists():
        return None
    connection = due().select_related("space").order_by("due_at").first()
    if connection:
        connection.leased_until = now + _LEASE
        connection.save(update_fields=["leased_until"])
    return connection


class _Turn:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.row = Connection.objects.filter(pk=connection.pk)
        self.warnings = list(connection.warnings) if connection.is_catching_up else []
        self.is_complete = False

    def run(self) -> bool:
        """Import for a while, and return whether the source is now wholly in step."""
        connection = self.connection
        now = timezone.now()
        rechecks = not connection.rechecked_at or connection.rechecked_at < now - _RECHECK_INTERVAL
        source = Source(connection.source, connection.closed_as, False, False, rechecks)
        if not connection.is_catching_up:
            self.row.update(threads_read=0, is_catching_up=True)
        entries = self._for_a_while(entries_of(connection, source))
        Import(self._note, self._note).run(checked(entries, None))
        if rechecks:
            self.row.update(rechecked_at=now)
        if self.is_complete:
            self.row.update(synced_at=timezone.now(), is_catching_up=False)
        return self.is_complete

    def _for_a_while(self, entries: Iterable[Entry | Remark]) -> Iterator[Entry | Remark]:
        space = self.connection.space
        deadline = None
        for entry in entries:
            if isinstance(entry, PrivacyCaution):
                if not space.private:
                    raise SourceError(_WOULD_PUBLISH)
            elif not isinstance(entry, Entry):
                yield entry
            else:
                yield replace(entry, content=entry.content | {"space": space.slug})
                # Counted from the first thread, so that a slow listing still leaves time for some.
                deadline = deadline or time.monotonic() + _TURN_SECONDS
                is_active = self.row.filter(is_active=True).update(
                    threads_read=F("threads_read") + 1, leased_until=timezone.now() + _LEASE
                )
                if not is_active or time.monotonic() > deadline:
                    return
        self.is_complete = True

    def _note(self, remark: BadRecord | Caution) -> None:
        text = storable(str(remark))
        if text not in self.warnings:
            self.warnings = [*self.warnings, text][-_MAX_WARNINGS:]
