"""Where django-allauth asks for this site's rules."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context as request_context
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from django.conf import settings
from django.contrib import messages
from django.contrib.sites.shortcuts import get_current_site
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from issues import access
from issues.actions import accounts
from issues.models import User
from issues.notifications.mail import send_or_queue

INVITATION = "invitation"  # The session key of an invitation that was opened and not yet used.
_MAIL_WAITS = "dejalog.mail_waits"
_MAIL_IS_DELAYED = _("The mail server is not answering. Your e-mail is tried again for a day.")


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return access.can_sign_up(request.session.get(INVITATION))

    @transaction.atomic
    def save_user(self, request: HttpRequest, user: User, form: Any, commit: bool = True) -> User:
        super().save_user(request, user, form, commit=False)
        user.language = request.LANGUAGE_CODE
        return accounts.enrol(user, request.session.pop(INVITATION, None))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Send mail if the site does. A mail server that is down must not stop a sign-up."""
        if not settings.SENDS_MAIL:
            return
        request = request_context.request
        whole_context = {
            "request": request,
            "email": email,
            "current_site": get_current_site(request),
        }
        is_sent = send_or_queue(self.render_mail(template_prefix, email, whole_context | context))
        request.META[_MAIL_WAITS] = not is_sent

    def format_email_subject(self, subject: str) -> str:
        return f"[Dejalog] {subject}"

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any
    ) -> None:
        """Skip the messages about signing in and out, since the header shows who is signed in."""
        if message_template.endswith("confirmation_sent.txt") and request.META.get(_MAIL_WAITS):
            messages.warning(request, _MAIL_IS_DELAYED)
        elif not message_template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, message_template, *args, **kw)


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return bool(settings.OIDC_SIGNUP) or access.can_sign_up(request.session.get(INVITATION))

    @transaction.atomic
    def save_user(self, request: HttpRequest, sociallogin: Any, form: Any = None) -> User:
        user = super().save_user(request, sociallogin, form)
        return accounts.enrol(user, request.session.pop(INVITATION, None))
