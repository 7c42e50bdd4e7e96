from django.urls import path

from kb.pages import health, home, thread, threads

page_routes = [
    path("", home.home, name="home"),
    path("search/", threads.thread_list, name="search"),
    path("similar/", home.similar_cases, name="similar"),
    path("threads/", threads.thread_list, name="threads"),
    path("threads/<int:thread_id>/", thread.thread_page, name="thread"),
    path("healthz", health.healthz),
]
