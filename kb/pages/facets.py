"""The counts beside a list of threads, and the filters that are in force."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from issues.filters import QUEUES
from issues.models import Priority, Space, Status, Thread
from kb.failures.filters import OUTCOME_NAMES
from kb.names import CATEGORY_NAMES, ENVIRONMENT_NAMES, toolchain_names
from kb.pages.tally import MAX_COUNTED, Commonest, tally_of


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
    tally = tally_of(threads)
    slugs = {space.pk: space.slug for space in spaces} if len(spaces) > 1 else {}
    wordings = _wordings(spaces)

    def facet(name: str, commonest: Commonest) -> list[Choice]:
        return [_choice(query, name, value, wordings[name](value), n) for value, n in commonest]

    in_spaces = [(slugs[pk], count) for pk, count in tally.commonest["space"] if pk in slugs]
    facets: list[tuple[StrOrPromise, list[Choice]]] = [
        (_("Status"), facet("status", tally.commonest["status"])),
        (_("Space"), facet("space", in_spaces)),
        (_("Category"), facet("category", tally.commonest["category"])),
        (_("Toolchain"), facet("toolchain", tally.commonest["toolchain"])),
        (_("Version"), facet("environment", tally.commonest["toolkit"])),
        (ENVIRONMENT_NAMES["chip"], facet("environment", tally.commonest["chip"])),
        (_("Label"), facet("label", tally.commonest["label"])),
    ]
    return Counts(tally.total, [(name, choices) for name, choices in facets if choices])


def filters_in_force(query: QueryDict, spaces: list[Space]) -> list[Choice]:
    return [
        _choice(query, name, value, wording(value))
        for name, wording in _wordings(spaces).items()
        for value in query.getlist(name)
        if value
    ]


def _choice(query: QueryDict, name: str, value: str, label: StrOrPromise, count: int = 0) -> Choice:
    values = [one for one in query.getlist(name) if one]
    is_chosen = value in values
    if is_chosen:
        values.remove(value)
    else:
        values = [*values, value] if name == "environment" else [value]
    changed = dict(query.lists()) | {name: values, "page": []}
    return Choice(label, urlencode(changed, doseq=True), count, is_chosen)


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
