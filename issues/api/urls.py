from django.urls import path

from issues.api import views

urlpatterns = [
    path("notices/", views.NoticeList.as_view()),
    path("notices/read/", views.ReadNotices.as_view()),
    path("masks/", views.MaskList.as_view()),
    path("threads/", views.ThreadList.as_view()),
    path("threads/<int:thread_id>/", views.ThreadDetail.as_view()),
    path("threads/<int:thread_id>/posts/", views.PostList.as_view()),
    path("threads/<int:thread_id>/events/", views.EventList.as_view()),
    path("threads/<int:thread_id>/accept/", views.Accept.as_view()),
    path("threads/<int:thread_id>/reopen/", views.Reopen.as_view()),
]
