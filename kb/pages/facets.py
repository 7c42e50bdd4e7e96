"""The counts beside a list of threads, and the filters that are in force."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from issues.filters import QUEUES
from issues.models import Priority, Space, Status, Thread
from kb.failures.filters import OUTCOME_NAMES
from kb.names import CATEGORY_NAMES, ENVIRONMENT_NAMES, toolchain_names

MAX_COUNTED = 5_000
_MAX_VALUES = 6
_COUNTED_FIELDS = (
    "status",
    "space",
    "label_names",
    "diagnosis__category",
    "diagnosis__toolchain",
    "diagnosis__environment",
)


@dataclass(frozen=True)
class Choice:
    label: StrOrPromise
    query: str  # The address with this filter added, or removed if it is in force.
    count: int = 0
    is_chosen: bool = True


@dataclass(frozen=True)
class Counts:
    total: int
    facets: list[tuple[StrOrPromise, list[Choice]]]

    @property
    def is_of_newest(self) -> bool:
        return self.total > MAX_COUNTED


def counts_of(threads: QuerySet[Thread], query: QueryDict, spaces: list[Space]) -> Counts:
    """Count the newest threads alone, so that a large site's list stays quick."""
    newest = threads.order_by("-pk")[:MAX_COUNTED]
    rows = list(newest.values_list(*_COUNTED_FIELDS, named=True))
    slugs = {space.pk: space.slug for space in spaces} if len(spaces) > 1 else {}
    wordings = _wordings(spaces)

    def facet(name: str, values: Iterator[str | None]) -> list[Choice]:
        commonest = Counter(filter(None, values)).most_common(_MAX_VALUES)
        return [_choice(query, name, value, wordings[name](value), n) for value, n in commonest]

    def facts(key: str) -> Iterator[str]:
        environments = (row.diagnosis__environment or {} for row in rows)
        return (f"{key}:{one[key]}" for one in environments if key in one)

    facets: list[tuple[StrOrPromise, list[Choice]]] = [
        (_("Status"), facet("status", (row.status for row in rows))),
        (_("Space"), facet("space", (slugs.get(row.space) for row in rows))),
        (_("Category"), facet("category", (row.diagnosis__category for row in rows))),
        (_("Toolchain"), facet("toolchain", (row.diagnosis__toolchain for row in rows))),
        (_("Version"), facet("environment", facts("toolkit"))),
        (ENVIRONMENT_NAMES["chip"], facet("environment", facts("chip"))),
        (_("Label"), facet("label", (name for row in rows for name in row.label_names))),
    ]
    total = len(rows) if len(rows) < MAX_COUNTED else threads.count()
    return Counts(total, [(name, choices) for name, choices in facets if choices])


def filters_in_force(query: QueryDict, spaces: list[Space]) -> list[Choice]:
    return [
        _choice(query, name, value, wording(value))
        for name, wording in _wordings(spaces).items()
        for value in query.getlist(name)
        if value
    ]


def _choice(query: QueryDict, name: str, value: str, label: StrOrPromise, count: int = 0) -> Choice:
    changed = query.copy()
    changed.pop("page", None)
    values = [one for one in changed.getlist(name) if one]
    is_chosen = value in values
    if is_chosen:
        values.remove(value)
    else:
        values = [*values, value] if name == "environment" else [value]
    changed.setlist(name, values)
    return Choice(label, changed.urlencode(), count, is_chosen)


def _wordings(spaces: list[Space]) -> dict[str, Callable[[str], StrOrPromise]]:
    """Return, for each filter, how to word a value of it."""

    def by_name(names: Mapping[str, StrOrPromise]) -> Callable[[str], StrOrPromise]:
        return lambda value: names.get(value, value)

    def within(wording: str) -> Callable[[str], str]:
        return lambda value: wording % {"value": value}

    return {
        "status": by_name(dict(Status.choices)),
        "space": by_name({space.slug: space.name for space in spaces}),
        "category": by_name(CATEGORY_NAMES),
        "toolchain": by_name(toolchain_names()),
        "priority": by_name(dict(Priority.choices)),
        "outcome": by_name(OUTCOME_NAMES),
        "queue": by_name({name: queue.label for name, queue in QUEUES.items()}),
        "environment": lambda fact: fact.partition(":")[2],
        "label": str,
        "chip": str,
        "version": within(_("Version %(value)s")),
        "fixed_in": within(_("Fixed in %(value)s")),
        "author": within(_("Asked by %(value)s")),
        "assignee": within(_("Assigned to %(value)s")),
        "failure": within(_("Failure %(value)s")),
        "known_issue": within(_("Known issue %(value)s")),
        "opened_since": within(_("Opened since %(value)s")),
        "opened_before": within(_("Opened before %(value)s")),
    }
