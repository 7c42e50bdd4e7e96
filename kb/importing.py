"""Import threads and index them on the spot, so that no worker needs to be running."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from django.db import transaction

from issues.actions import changes, imports
from issues.actions.imports import Identity
from issues.errors import RefusalError
from issues.models import Thread
from issues.transfer.records import BadRecord, ThreadRecord
from kb import indexing, neighbours

logger = logging.getLogger(__name__)

# Each commit rewrites pages all over the index, so few are best. A batch keeps a live site waiting about a second.
_BATCH_THREADS = 400
_BATCH_CHARACTERS = 1_000_000
_BATCH_SECONDS = 5


@dataclass
class Import:
    on_problem: Callable[[BadRecord], None]
    is_dry: bool = False
    is_full: bool = False  # Threads whose stamp is unchanged are updated too.
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    problems: int = 0
    _duplicates: list[tuple[str, Identity, Identity]] = field(default_factory=list)
    _imagined: set[Identity] = field(default_factory=set)  # What a dry run would have added.

    def run(self, records: Iterable[ThreadRecord | BadRecord]) -> None:
        """What was read before the source failed is stored too."""
        batch: dict[Identity, ThreadRecord] = {}
        size, started = 0, time.monotonic()
        try:
            for record in records:
                if isinstance(record, BadRecord):
                    self._report(record)
                    continue
                is_due = len(batch) >= _BATCH_THREADS or size > _BATCH_CHARACTERS
                if is_due or record.identity in batch or time.monotonic() - started > _BATCH_SECONDS:
                    full, batch = batch, {}
                    self._store(full)
                    size, started = 0, time.monotonic()
                batch[record.identity] = record
                size += sum(len(post.text) + _BATCH_CHARACTERS // 10 * len(post.attachments) for post in record.posts)
        finally:
            self._store(batch)
            self._finish()

    def _store(self, batch: dict[Identity, ThreadRecord]) -> None:
        known = imports.known_threads(batch)
        new = [record for identity, record in batch.items() if identity not in known]
        changed = [batch[key] for key, old in known.items() if self.is_full or old.source_stamp != batch[key].stamp]
        self._duplicates += [(r.place, r.identity, r.duplicate_of) for r in batch.values() if r.duplicate_of]
        if self.is_dry:
            self._imagined.update(batch)
        elif new or changed:
            threads = imports.add_threads(new) + [imports.update_thread(known[r.identity], r) for r in changed]
            self._index(dict(zip(threads, new + changed, strict=True)))
        self.added += len(new)
        self.updated += len(changed)
        self.unchanged += len(known) - len(changed)

    def _index(self, stored: dict[Thread, ThreadRecord]) -> None:
        """The stamp comes last, so a thread that was left half done is taken up again by the next run."""
        stamps, readings = [], []
        for thread, record in stored.items():
            try:
                imports.import_files(thread, record)
                stamps.append((thread, record.stamp))
            except RefusalError as refusal:
                self._report(BadRecord(record.place, f"Stored without a file. {refusal.detail}"))
        for thread, read in indexing.readers(list(stored)):
            try:
                readings.append(read())
            except Exception:
                logger.exception("Could not analyse thread %d", thread.pk)
                self._report(BadRecord(stored[thread].place, "Stored, but it could not be analysed."))
                changes.fail(thread)
        with transaction.atomic():
            changes.settle(*indexing.store(*readings))
            imports.mark_imported(stamps)

    def _finish(self) -> None:
        for place, identity, master in self._duplicates:
            if self.is_dry:
                is_found = master in self._imagined or bool(imports.known_threads([master]))
            else:
                is_found = imports.import_duplicate(identity, master)
            if not is_found:
                self._report(BadRecord(place, f"Stored as a duplicate, but its master {master[1]!r} was not found."))
        if (self.added or self.updated) and not self.is_dry:
            neighbours.expire_links(Thread.objects.all())

    def _report(self, problem: BadRecord) -> None:
        self.problems += 1
        self.on_problem(problem)
