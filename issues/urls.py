from django.urls import include, path

from issues.accounts import people
from issues.accounts import views as accounts
from issues.notifications import views as webhooks
from issues.spaces import views as spaces
from issues.views import ask, composer, inbox, manage, names, posts, references, thread

post_routes = [
    path("accept/", thread.accept, name="accept"),
    path("onward/", thread.gap, name="gap"),
    path("raw/", posts.raw_post, name="raw-post"),
    path("edit/", posts.edit_post, name="edit-post"),
    path("split/", posts.split, name="split"),
    path("hide/", posts.hide_post, name="hide-post"),
]
# The thread's own page has the knowledge base's panels, so `kb.pages` routes it.
thread_routes = [
    path("confirm-release/", thread.confirm_release, name="confirm-release"),
    path("reopen/", thread.reopen, name="reopen"),
    path("take/", thread.take, name="take"),
    path("subscribe/", inbox.subscribe, name="subscribe"),
    path("read/", inbox.mark_read, name="read"),
    path("edit/", manage.edit_thread, name="edit-thread"),
    path("fields/<slug:field>/", manage.edit_field, name="edit-field"),
    path("hide/", manage.hide_thread, name="hide-thread"),
    path("purge/", manage.purge, name="purge"),
    path("delete/", manage.delete, name="delete-thread"),
    path("references/<int:number>/", references.follow_reference, name="reference"),
    path("posts/<int:post_id>/", include(post_routes)),
]

urlpatterns = [
    path("ask/", ask.ask, name="ask"),
    path("preview/", composer.preview, name="preview"),
    path("masks/", composer.masks, name="masks"),
    path("threads/<int:thread_id>/", include(thread_routes)),  # type: ignore[arg-type]
    path("attachments/", composer.upload_files, name="upload"),
    path("attachments/<int:pk>/", posts.attachment, name="attachment"),
    path("attachments/<int:pk>/remove/", posts.remove_attachment, name="remove-attachment"),
    path("attachments/<int:pk>/text/", posts.correct_picture, name="correct-picture"),
    path("names/", names.names, name="names"),
    path("spaces/", spaces.space_list, name="spaces"),
    path("spaces/<slug:slug>/", spaces.space_page, name="space"),
    path("spaces/<slug:slug>/watch/", spaces.watch, name="watch-space"),
    path("spaces/<slug:slug>/settings/", spaces.settings_page, name="space-settings"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("unsubscribe/<str:key>/", inbox.unsubscribe, name="unsubscribe"),
    path("preferences/", accounts.preferences, name="preferences"),
    path("webhooks/", webhooks.webhook_list, name="webhooks"),
    path("webhooks/<int:pk>/", webhooks.webhook_page, name="webhook"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/", people.change_person, name="person"),
    path("people/imported/", people.imported, name="imported-people"),
    path("invitations/<int:pk>/withdraw/", people.withdraw_invitation, name="withdraw-invitation"),
    path("accounts/me/", accounts.account, name="account"),
    path("accounts/tokens/<int:pk>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("accounts/setup/<slug:secret>/", accounts.invitation, name="first-admin"),
    path("accounts/invitation/<slug:secret>/", accounts.invitation, name="invitation"),
    path("accounts/", include("allauth.urls")),
]
