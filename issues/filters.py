"""The same query parameters serve the pages and the API."""

from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import Case, Q, When
from django.utils.translation import gettext_lazy as _
from django_filters import rest_framework as filters
from django_filters.fields import IsoDateTimeField
from django_stubs_ext import StrOrPromise

from issues import access
from issues.models import Priority, Status, Thread, Turn
from issues.models.threads import ThreadQuerySet


class Order(NamedTuple):
    label: StrOrPromise
    fields: list[str | Case]


class Queue(NamedTuple):
    label: StrOrPromise
    condition: Q


_BY_PRIORITY = Case(*(When(priority=name, then=rank) for rank, name in enumerate(Priority.values)))
ORDERS = {
    "updated": Order(_("Recently active"), ["-updated_at", "-pk"]),
    "newest": Order(_("Newest"), ["-created_at", "-pk"]),
    "oldest": Order(_("Oldest"), ["created_at", "pk"]),
    "affected": Order(_("Most people affected"), ["-affected_count", "-pk"]),
    "priority": Order(_("Priority"), [_BY_PRIORITY, "-pk"]),
}
QUEUES = {
    "unanswered": Queue(_("Unanswered"), Q(status=Status.OPEN, turn=Turn.UNANSWERED)),
    "asker-replied": Queue(_("Asker replied"), Q(status=Status.OPEN, turn=Turn.ASKER_REPLIED)),
    "needs-info": Queue(_("Needs info"), Q(status=Status.NEEDS_INFO)),
    "fix-pending": Queue(_("Fix pending"), Q(status=Status.FIX_PENDING)),
    "reopened": Queue(_("Reopened"), Q(status=Status.OPEN, turn=Turn.REOPENED)),
}


def named(person: str, name: str) -> Q:
    return Q(**{f"{person}__username__iexact": name}) | Q(**{f"{person}__imported_name": name})


def yes_or_no(field: str) -> Any:
    """Return a strict filter. BooleanFilter would take any other word for "no filter"."""
    return filters.TypedChoiceFilter(
        field, choices=[("true", "true"), ("false", "false")], coerce="true".__eq__
    )


class _TimeField(IsoDateTimeField):  # type: ignore[misc]
    def to_python(self, value: Any) -> datetime | None:
        """Return it in UTC, since the databases refuse odd offsets and the ends of the calendar."""
        time: datetime | None = super().to_python(value)
        try:
            return time and time.astimezone(UTC)
        except OverflowError:
            raise ValidationError(self.error_messages["invalid"]) from None


class TimeFilter(filters.IsoDateTimeFilter):  # type: ignore[misc]
    field_class = _TimeField


class ThreadFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.MultipleChoiceFilter(choices=Status.choices, distinct=False)
    priority = filters.ChoiceFilter(choices=Priority.choices)
    private = yes_or_no("private")
    space = filters.CharFilter(method="in_space")
    label = filters.CharFilter(method="with_label")
    author = filters.CharFilter(method="with_person")
    assignee = filters.CharFilter(method="with_person")
    fixed_in = filters.CharFilter(lookup_expr="iexact")
    queue = filters.ChoiceFilter(choices=[(name, name) for name in QUEUES], method="in_queue")
    updated_since = TimeFilter("updated_at", "gte")
    opened_since = TimeFilter("created_at", "gte")
    opened_before = TimeFilter("created_at", "lt")

    class Meta:
        model = Thread
        fields = ["source", "external_id"]

    def in_space(self, threads: ThreadQuerySet, name: str, slug: str) -> ThreadQuerySet:
        return threads.filter(space=access.named_space(self.request.user, slug))

    def with_label(self, threads: ThreadQuerySet, name: str, label: str) -> ThreadQuerySet:
        return threads.filter(labels__name=label.lower())

    def with_person(self, threads: ThreadQuerySet, field: str, name: str) -> ThreadQuerySet:
        return threads.filter(named(field, name))

    def in_queue(self, threads: ThreadQuerySet, name: str, queue: str) -> ThreadQuerySet:
        return threads.filter(QUEUES[queue].condition)


class SortedThreadFilter(ThreadFilter):
    """For pages alone: the API's cursor needs one order."""

    sort = filters.ChoiceFilter(choices=[(name, name) for name in ORDERS], method="sorted_by")

    def sorted_by(self, threads: ThreadQuerySet, name: str, order: str) -> ThreadQuerySet:
        return threads.order_by(*ORDERS[order].fields)


class NotificationFilter(filters.FilterSet):  # type: ignore[misc]
    read = yes_or_no("is_read")


class ImportedPersonFilter(filters.FilterSet):  # type: ignore[misc]
    name = filters.CharFilter("imported_name", "icontains")
