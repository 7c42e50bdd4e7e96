from django.urls import include, path

from issues.api.views import attachments, notifications, people, posts, spaces, threads

thread_routes = [
    path("", threads.ThreadDetail.as_view()),
    path("events/", threads.EventList.as_view()),
    path("accept/", threads.Accept.as_view()),
    path("reopen/", threads.Reopen.as_view()),
    path("hide/", threads.HideThread.as_view()),
    path("purge/", threads.Purge.as_view()),
    path("shares/", threads.ShareList.as_view()),
    path("subscription/", notifications.OwnSubscription.as_view()),
    path("posts/", posts.PostList.as_view()),
    path("posts/<int:post_id>/", posts.PostDetail.as_view()),
    path("posts/<int:post_id>/history/", posts.PostHistory.as_view()),
    path("posts/<int:post_id>/hide/", posts.HidePost.as_view()),
    path("posts/<int:post_id>/split/", posts.Split.as_view()),
]

# The list of threads has the knowledge base's filters, so `kb.api` routes it.
urlpatterns = [
    path("threads/bulk/", threads.BulkEdit.as_view()),
    path("threads/<int:thread_id>/", include(thread_routes)),
    path("releases/", threads.Release.as_view()),
    path("masks/", posts.MaskList.as_view()),
    path("attachments/", attachments.Upload.as_view()),
    path("attachments/<int:pk>/", attachments.AttachmentDetail.as_view()),
    path(
        "attachments/<int:pk>/content/",
        attachments.AttachmentContent.as_view(),
        name="attachment-content",
    ),
    path("notices/", notifications.NotificationList.as_view()),
    path("notices/read/", notifications.ReadNotifications.as_view()),
    path("me/", people.Me.as_view()),
    path("people/", people.PersonList.as_view()),
    path("people/<int:pk>/", people.PersonDetail.as_view()),
    path("imported-people/", people.ImportedList.as_view()),
    path("imported-people/<int:pk>/link/", people.LinkImported.as_view()),
    path("invitations/", people.Invitations.as_view()),
    path("invitations/<int:pk>/", people.InvitationDetail.as_view()),
    path("spaces/", spaces.SpaceList.as_view()),
    path("spaces/<slug:slug>/", spaces.SpaceDetail.as_view()),
    path("spaces/<slug:slug>/members/", spaces.MemberList.as_view()),
    path("spaces/<slug:slug>/members/<str:name>/", spaces.MemberDetail.as_view()),
    path("spaces/<slug:slug>/labels/", spaces.LabelList.as_view()),
    path("spaces/<slug:slug>/labels/<path:name>/", spaces.LabelDetail.as_view()),
    path("spaces/<slug:slug>/subscription/", spaces.OwnWatch.as_view()),
]
