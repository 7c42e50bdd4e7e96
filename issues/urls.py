from django.contrib.auth.views import LogoutView
from django.urls import path

from issues.accounts import views as accounts
from issues.views import ask, inbox, lists, thread

urlpatterns = [
    path("ask/", ask.ask, name="ask"),
    path("masks/", ask.masks, name="masks"),
    path("threads/", lists.thread_list, name="threads"),
    path("threads/<int:thread_id>/", thread.thread_page, name="thread"),
    path("threads/<int:thread_id>/reopen/", thread.reopen, name="reopen"),
    path("threads/<int:thread_id>/posts/<int:post_id>/accept/", thread.accept, name="accept"),
    path("threads/<int:thread_id>/posts/<int:post_id>/raw/", thread.raw_post, name="raw-post"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("accounts/login/", accounts.SignIn.as_view(), name="sign-in"),
    path("accounts/logout/", LogoutView.as_view(), name="sign-out"),
    path("accounts/signup/", accounts.sign_up, name="sign-up"),
    path("accounts/setup/<slug:secret>/", accounts.first_admin, name="first-admin"),
]
