from django.db.models import Q
from django_filters import rest_framework as filters

from issues.models import Status, Thread
from issues.models.threads import ThreadQuerySet


def written_by(name: str) -> Q:
    return Q(author__username__iexact=name) | Q(author__imported_name=name)


class ThreadFilter(filters.FilterSet):  # type: ignore[misc]
    """The same query parameters serve the list page and the API."""

    status = filters.MultipleChoiceFilter(choices=Status.choices, distinct=False)
    # BooleanFilter would take any other word for "no filter".
    private = filters.TypedChoiceFilter(choices=[("true", "true"), ("false", "false")], coerce="true".__eq__)
    label = filters.CharFilter(method="with_label")
    author = filters.CharFilter(method="by_author")

    class Meta:
        model = Thread
        fields = ["source", "external_id"]

    def with_label(self, threads: ThreadQuerySet, name: str, label: str) -> ThreadQuerySet:
        return threads.filter(labels__name=label.lower())

    def by_author(self, threads: ThreadQuerySet, name: str, author: str) -> ThreadQuerySet:
        return threads.filter(written_by(author))
