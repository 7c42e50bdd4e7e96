from django.urls import path

from kb.pages import health, home, search, thread, threads

page_routes = [
    path("", home.home, name="home"),
    path("search/", search.search_page, name="search"),
    path("similar/", home.similar_cases, name="similar"),
    path("threads/", threads.thread_list, name="threads"),
    path("threads/<int:thread_id>/", thread.thread_page, name="thread"),
    path("healthz", health.healthz),
]
