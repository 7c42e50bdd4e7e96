"""Import threads and index them on the spot, so that no worker needs to be running."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from django.db import transaction

from issues.actions import imported_files, imports, jobs
from issues.actions.imported_spaces import Spaces
from issues.errors import RefusalError
from issues.models import Status, Thread
from issues.transfer.downloads import FileSite
from issues.transfer.fetching import fetch_files
from issues.transfer.placement import Placement
from issues.transfer.records import (
    BadRecord,
    Caution,
    DuplicateClaim,
    FileLink,
    Identity,
    Remark,
    Restriction,
    ThreadRecord,
)
from issues.transfer.stamps import Stamp
from kb.failures import grouping
from kb.links.freshness import expire_links_for_readers_of
from kb.meaning.storing import forget_vectors
from kb.pipeline import expiry, indexing, reading

logger = logging.getLogger(__name__)

# Each commit rewrites pages all over the index, so few are best. A batch keeps a live site waiting
# about a second.
_BATCH_THREADS = 400
_BATCH_CHARACTERS = 1_000_000
_BATCH_SECONDS = 5
# Finding what one thread affects costs a match. Relinking a thread costs one too, but only if
# viewed.
_MAX_FOLLOWED_ONE_BY_ONE = 20


@dataclass
class _Batch:
    records: dict[Identity, ThreadRecord] = field(default_factory=dict)
    size: int = 0
    started: float = field(default_factory=time.monotonic)

    def add(self, record: ThreadRecord) -> None:
        self.records[record.identity] = record
        self.size += sum(
            len(post.text) + _BATCH_CHARACTERS // 10 * len(post.attachments)
            for post in record.posts
        )

    @property
    def is_due(self) -> bool:
        is_full = len(self.records) >= _BATCH_THREADS or self.size > _BATCH_CHARACTERS
        return is_full or time.monotonic() - self.started > _BATCH_SECONDS


@dataclass
class Import:
    on_problem: Callable[[BadRecord], None]
    on_warning: Callable[[Caution], None] = logger.warning
    is_dry: bool = False
    is_full: bool = False  # Threads whose stamp is unchanged are updated too.
    file_site: FileSite | None = None  # Where to fetch attached files from, if they are wanted.
    added: int = 0
    unchanged: int = 0
    problems: int = 0
    files: int = 0
    closed_with_fix: int = (
        0  # Threads that hold a fix, which their status keeps from being offered.
    )
    _updated: set[int] = field(default_factory=set)
    _changed: set[int] = field(default_factory=set)  # Since links were last expired.
    _one_for_each_readership: dict[tuple[int, bool], Thread] = field(default_factory=dict)
    _batch: _Batch = field(default_factory=_Batch)
    _placement: Placement = field(default_factory=Placement)
    _duplicates: list[tuple[str, Identity, Identity]] = field(default_factory=list)
    _new_duplicates: list[Thread] = field(default_factory=list)
    _claims: dict[Identity, DuplicateClaim] = field(default_factory=dict)
    _file_links: dict[Identity, tuple[FileLink, ...]] = field(default_factory=dict)
    _imagined: set[Identity] = field(default_factory=set)  # What a dry run would have added.

    @cached_property
    def _spaces(self) -> Spaces:
        return Spaces(self.is_dry)

    @property
    def updated(self) -> int:
        return len(self._updated)

    def run(self, records: Iterable[ThreadRecord | Remark]) -> None:
        """What was read before the source failed is stored too."""
        try:
            for record in records:
                self._take(record)
        finally:
            self._store_batch()
            self._finish()

    def fetch_files(self, source: str | None) -> None:
        """Fetch the files of the threads that `run` read, or of all the threads of a source."""
        if self.file_site is None or self.is_dry:
            return
        identities = list(self._file_links)
        if source is not None:
            threads = Thread.objects.filter(source=source)
            identities = list(threads.values_list("source", "external_id"))
        try:
            for identity in identities:
                self._fetch_files_of(identity, self.file_site)
        finally:
            self._expire_links()

    def _fetch_files_of(self, identity: Identity, site: FileSite) -> None:
        for thread in imports.known_threads([identity]).values():
            links = self._file_links.get(identity, ())
            if count := fetch_files(thread, links, site, self.on_warning):
                self.files += count
                thread.refresh_from_db()
                self._index({thread: f"Thread {thread.external_id}"})

    def _take(self, record: ThreadRecord | Remark) -> None:
        match record:
            case BadRecord():
                self._report(record)
            case Caution():
                self.on_warning(record)
            case Restriction():
                self._restrict(record)
            case DuplicateClaim():
                self._claims[record.identity] = record
            case ThreadRecord():
                self._queue(record)

    def _queue(self, record: ThreadRecord) -> None:
        try:
            record = replace(record, space_id=self._spaces.id_for(record))
        except RefusalError as refusal:
            self._report(BadRecord(record.place, f"space: {refusal.detail}"))
            return
        if self._batch.is_due or self._placement.is_repeated_line(record):
            self._store_batch()
        record = self._placement.place(record)
        if record.identity in self._batch.records:
            self._store_batch()
        self._batch.add(record)
        self._claims.pop(record.identity, None)  # If the claim still stands, it follows the record.
        if record.duplicate_of:
            self._duplicates.append((record.place, record.identity, record.duplicate_of))
        if self.file_site:
            self._file_links[record.identity] = record.file_links

    def _restrict(self, restriction: Restriction) -> None:
        thread = imports.known_threads([restriction.identity]).get(restriction.identity)
        if thread is None or not imports.would_restrict(thread, restriction):
            return
        self._updated.add(thread.pk)
        if not self.is_dry:
            self._index({imports.restrict(thread, restriction): restriction.place})

    def _store_batch(self) -> None:
        batch = self._batch.records
        self._batch = _Batch()
        known = imports.known_threads(batch)
        new = [
            record
            for identity, record in batch.items()
            if identity not in known and identity not in self._imagined
        ]
        changed = [
            batch[key]
            for key, old in known.items()
            if self.is_full or not _is_unchanged(old, batch[key])
        ]
        for record in new + changed:
            for warning in record.warnings:
                self.on_warning(Caution(record.place, warning))
        if self.is_dry:
            self._imagined.update(batch)
        else:
            self._store(new, changed, known)
            self._note_moves(batch, known)
        self.added += len(new)
        self._updated.update(known[record.identity].pk for record in changed)
        self.unchanged += len(known) - len(changed)

    def _store(
        self, new: list[ThreadRecord], changed: list[ThreadRecord], known: dict[Identity, Thread]
    ) -> None:
        """Store and index threads. Stamps come last, so the next run takes up a half-done one."""
        if not (new or changed):
            return
        threads = imports.add_threads(new) + [
            imports.update_thread(known[r.identity], r) for r in changed
        ]
        stored = dict(zip(threads, new + changed, strict=True))
        stamps = []
        for thread, record in stored.items():
            try:
                imported_files.import_files(thread, record)
                stamps.append((thread, record.stamp))
            except RefusalError as refusal:
                self._report(BadRecord(record.place, f"Stored without a file. {refusal.detail}"))
        self._index({thread: record.place for thread, record in stored.items()}, stamps)

    def _note_moves(
        self, batch: dict[Identity, ThreadRecord], known: dict[Identity, Thread]
    ) -> None:
        """Record where unchanged threads' files are now, which identifies their next change."""
        unchanged = [
            (thread, batch[key].stamp)
            for key, thread in known.items()
            if _is_unchanged(thread, batch[key])
        ]
        if moved := [
            (thread, stamp) for thread, stamp in unchanged if thread.source_stamp != stamp
        ]:
            with transaction.atomic():
                imports.mark_imported(moved)

    def _index(self, places: dict[Thread, str], stamps: Iterable[tuple[Thread, str]] = ()) -> None:
        readings = []
        for material in reading.load(list(places)):
            thread = material.thread
            try:
                readings.append(reading.read(material))
            except Exception:
                logger.exception("Could not analyse thread %d", thread.pk)
                self._report(BadRecord(places[thread], "Stored, but it could not be analysed."))
                jobs.fail(thread)
        closed = [one for one in readings if one.thread.status == Status.CLOSED]
        self.closed_with_fix += len([one for one in closed if one.outcome.fix])
        with transaction.atomic():
            jobs.settle(*indexing.store(*readings))
            forget_vectors(list(places))  # They are made again when the import is done.
            imports.mark_imported(list(stamps))
        for thread in places:
            self._note_change(thread)

    def _note_change(self, thread: Thread) -> None:
        self._changed.add(thread.pk)
        self._one_for_each_readership[thread.space_id, thread.is_open_in_space] = thread

    def _finish(self) -> None:
        for place, identity, master in self._duplicates:
            self._link_duplicate(place, identity, self._placement.stored_as(master))
        for claim in self._claims.values():
            self._follow_claim(claim)
        grouping.regroup(self._new_duplicates)
        self._expire_links()

    def _expire_links(self) -> None:
        """Expire the links that the changed threads may affect, or all after a large import."""
        if len(self._changed) > _MAX_FOLLOWED_ONE_BY_ONE:
            for thread in self._one_for_each_readership.values():
                expire_links_for_readers_of(thread, Thread.objects.all())
        else:
            for thread in Thread.objects.filter(pk__in=self._changed):
                expiry.expire_affected(thread, notify=False)
        self._changed.clear()
        self._one_for_each_readership.clear()

    def _link_duplicate(self, place: str, identity: Identity, master: Identity) -> None:
        known = imports.known_threads([identity, master])
        if master not in known and master not in self._imagined:
            text = f"Stored as a duplicate, but its master {master[1]!r} was not found."
            self._report(BadRecord(place, text))
            return
        if self.is_dry or identity not in known:
            return
        if imports.import_duplicate(known[identity], known[master]):
            self._note_duplicate(known[identity])

    def _follow_claim(self, claim: DuplicateClaim) -> None:
        known = imports.known_threads([claim.identity, claim.master])
        if claim.is_new and claim.master not in known and claim.master not in self._imagined:
            text = (
                f"A reply calls it a duplicate of #{claim.master[1]}, "
                "which is not among the imported issues."
            )
            self.on_warning(Caution(claim.place, text))
        if self.is_dry or len(known) < 2:
            return
        if imports.close_as_duplicate(known[claim.identity], known[claim.master]):
            self._note_duplicate(known[claim.identity])

    def _note_duplicate(self, thread: Thread) -> None:
        self._note_change(thread)
        self._new_duplicates.append(thread)

    def _report(self, problem: BadRecord) -> None:
        self.problems += 1
        self.on_problem(problem)


def _is_unchanged(thread: Thread, record: ThreadRecord) -> bool:
    if record.origin:  # The rest of its stamp only says where the file was.
        return Stamp.parse(thread.source_stamp).version == Stamp.parse(record.stamp).version
    return thread.source_stamp == record.stamp
