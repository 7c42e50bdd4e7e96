"""Import threads and index them on the spot, so that no worker needs to be running."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from issues.actions import imports
from issues.models import Thread
from issues.transfer.records import BadRecord, ThreadRecord
from kb import indexing, neighbours


@dataclass
class Report:
    added: int = 0
    updated: int = 0
    problems: list[str] = field(default_factory=list)


def import_threads(records: Iterable[ThreadRecord | BadRecord]) -> Report:
    """Each thread commits by itself, so a live site is never kept waiting and a bad record spoils no other."""
    report = Report()
    duplicates = []
    for record in records:
        if isinstance(record, BadRecord):
            report.problems.append(f"Line {record.line}: {record.problem}")
            continue
        thread, is_new = imports.import_thread(record)
        indexing.refresh(thread)
        report.added += is_new
        report.updated += not is_new
        if record.duplicate_of:
            duplicates.append((thread, record.duplicate_of))
    for thread, master in duplicates:
        if not imports.import_duplicate(thread, master):
            report.problems.append(f"Thread {thread.external_id!r} is stored, but its master {master!r} was not found.")
    if report.added or report.updated:
        neighbours.expire_links(Thread.objects.all())
    return report
