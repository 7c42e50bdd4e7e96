"""The tracker's list of threads, with the knowledge base's filters."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from issues.views import lists
from kb.failures.filters import OUTCOME_NAMES, SortedAnalysedThreadFilter
from kb.links.names import facet_choices


@require_safe
def thread_list(request: HttpRequest) -> HttpResponse:
    threads = lists.filtered_threads(request, SortedAnalysedThreadFilter, request.GET)
    more = {"narrowings": list(_narrowings(request.GET)), **facet_choices()}
    return lists.thread_list(request, threads, more)


def _narrowings(query: QueryDict) -> Iterator[dict[str, str]]:
    """Word the filters that only links set, so that the page can show and keep them."""
    wordings = {
        "failure": _("Failure %(value)s"),
        "known_issue": _("Known issue %(value)s"),
        "opened_since": _("Opened since %(value)s"),
        "opened_before": _("Opened before %(value)s"),
        "environment": "%(value)s",
        "outcome": "%(value)s",
    }
    for name, wording in wordings.items():
        if value := query.get(name, ""):
            others = query.copy()
            for dropped in (name, "page"):
                others.pop(dropped, None)
            shown = OUTCOME_NAMES[value] if name == "outcome" else value
            label = wording % {"value": shown}
            yield {"name": name, "value": value, "label": label, "without": others.urlencode()}
