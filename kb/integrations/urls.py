from django.urls import path

from kb.integrations import views
from kb.integrations.one_file import one_file_client

page_routes = [
    path("sources/", views.connection_list, name="connections"),
    path("sources/<int:pk>/", views.connection_page, name="connection"),
    path("triage/replies/", views.drafts, name="source-replies"),
    path("client/dejalog.pyz", one_file_client, name="one-file-client"),
]
