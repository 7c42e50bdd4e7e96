from collections.abc import Callable
from functools import partial
from typing import Any

from django.contrib import auth
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from issues import access
from issues.accounts.forms import NewAccountForm
from issues.accounts.secrets import digest_of
from issues.actions import accounts
from issues.errors import ForbiddenError
from issues.models import SetupLink, User
from issues.throttling import count_request


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"label_suffix": ""}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(can_sign_up=access.can_sign_up(), **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        count_request(request, "sign-in")
        return super().post(request, *args, **kwargs)


@sensitive_post_parameters()
def sign_up(request: HttpRequest) -> HttpResponse:
    if not access.can_sign_up():
        raise ForbiddenError(_("Sign-up is closed on this site. Ask an admin for an account."))
    return _new_account(request, accounts.create_user, _("Create an account"))


@sensitive_post_parameters()
def first_admin(request: HttpRequest, secret: str) -> HttpResponse:
    get_object_or_404(SetupLink, digest=digest_of(secret))
    return _new_account(request, partial(accounts.create_first_admin, secret), _("Create the admin account"))


def _new_account(request: HttpRequest, create: Callable[[str, str], User], heading: str) -> HttpResponse:
    form = NewAccountForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            count_request(request, "sign-in")
            auth.login(request, create(form.cleaned_data["username"], form.cleaned_data["password"]))
            destination = request.GET.get("next", "")
            is_local = destination.startswith("/") and url_has_allowed_host_and_scheme(destination, None)
            return redirect(destination if is_local else "home")
    return render(request, "accounts/new.html", {"form": form, "heading": heading}, status=form.status)
