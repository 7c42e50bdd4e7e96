from django.urls import path

from kb.api import docs, lookup, metrics, search, threads

page_routes = [
    path("api/docs/", docs.docs_page, name="api-docs"),
]

api_routes = [
    path("threads/", threads.ThreadList.as_view()),
    path("analyze/", lookup.Analyze.as_view()),
    path("match/", lookup.MatchText.as_view()),
    path("search/", search.Search.as_view()),
    path("metrics/", metrics.Metrics.as_view()),
]
