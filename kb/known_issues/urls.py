from django.urls import path

from kb.known_issues import api, views

page_routes = [
    path("known-issues/", views.article_list, name="known-issues"),
    path("known-issues/new/", views.new_article, name="new-known-issue"),
    path("known-issues/<int:pk>/", views.article_page, name="known-issue"),
    path("known-issues/<int:pk>/edit/", views.edit_article, name="edit-known-issue"),
]

api_routes = [
    path("known-issues/", api.ArticleList.as_view()),
    path("known-issues/preview/", api.Preview.as_view()),
    path("known-issues/<int:pk>/", api.ArticleDetail.as_view()),
    path("known-issues/<int:pk>/history/", api.History.as_view()),
    path("known-issues/<int:pk>/hits/", api.Hits.as_view()),
]
