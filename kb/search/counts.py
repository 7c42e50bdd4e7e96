"""How many threads hold each term. Each process remembers what it has read, until one changes."""

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import filterfalse

from django.db import connection, transaction

from kb.matching.packed import pack, unpack
from kb.models import Term, TermChange
from kb.search.sql import batches, rows_of

_MAX_CHANGES_AT_ONCE = 500
_MAX_REMEMBERED = 200_000  # About 20 MB.
_COUNTING_LOCK = 0x7465726D
# No term. Its "count" is a random number that is drawn again whenever the index changes.
_EDITION = -1

_remembered: tuple[int | None, dict[int, int]] = (None, {})


def counts_of(keys: Iterable[int]) -> dict[int, int]:
    global _remembered
    edition = index_edition()
    known_edition, known = _remembered
    if edition is None or edition != known_edition or len(known) > _MAX_REMEMBERED:
        known = {}
        _remembered = (edition, known)
    wanted = list(keys)
    if missing := list(filterfalse(known.__contains__, wanted)):
        known.update(dict.fromkeys(missing, 0) | _read(missing))
    return dict(zip(wanted, map(known.__getitem__, wanted), strict=True))


def index_edition() -> int | None:
    """Return a number that changes once a thread has been stored in the index, or has left it."""
    return _read([_EDITION]).get(_EDITION)


def leave_changes(steps: Mapping[int, int]) -> None:
    """Record changes of count, for whoever is free to add up. No writer waits on a term."""
    TermChange.objects.create(steps=pack(steps))
    transaction.on_commit(update_counts, robust=True)


def update_counts() -> None:
    """Add up the counts that writers have left, unless another is at it. The sweeper retries."""
    if not TermChange.objects.exists():
        return
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_COUNTING_LOCK])
            if cursor.fetchone() != (True,):
                return
        waiting = dict(
            TermChange.objects.order_by("pk").values_list("pk", "steps")[:_MAX_CHANGES_AT_ONCE]
        )
        totals: Counter[int] = Counter()
        for steps in waiting.values():
            totals.update(unpack(steps))
        for rows in batches(sorted(totals.items())):
            cursor.execute(
                f"INSERT INTO kb_term (hash, threads) VALUES {rows_of(rows)} "  # noqa: S608
                "ON CONFLICT (hash) DO UPDATE SET threads = kb_term.threads + excluded.threads"
            )
        Term.objects.update_or_create(hash=_EDITION, defaults={"threads": secrets.randbits(31)})
        TermChange.objects.filter(pk__in=waiting).delete()


def _read(keys: Iterable[int]) -> dict[int, int]:
    with connection.cursor() as cursor:
        # One value, not thousands, is far quicker to parse and to plan.
        listed = ",".join(map(str, sorted(keys)))
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT hash, threads FROM kb_term WHERE hash = ANY(%s::bigint[])",
                [f"{{{listed}}}"],
            )
        else:
            cursor.execute(
                "SELECT hash, threads FROM json_each(%s) CROSS JOIN kb_term ON hash = value",
                [f"[{listed}]"],
            )
        return dict(cursor.fetchall())
