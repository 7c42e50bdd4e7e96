"""A person's own account. Signing in and up, passwords and addresses are django-allauth's."""

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from issues import access
from issues.accounts.adapters import INVITATION
from issues.accounts.forms import TokenForm
from issues.actions import accounts, tokens
from issues.models import User
from issues.views.once import make_secret_once

_COOKIE_SECONDS = 365 * 86_400
_SWITCH = {"on": True, "off": False}


@require_safe
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    if not access.is_invited(secret):
        raise Http404
    request.session[INVITATION] = secret
    return redirect("account_signup")


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = access.signed_in_user(request)
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            note = _("Copy this token now. It is not shown again.")
            make_secret_once(
                request, lambda: tokens.issue_token(user, **form.cleaned_data)[1], note
            )
            return redirect("account")
    context = {
        "form": form,
        "tokens": user.tokens.select_related("space").order_by("-pk"),
        "site_url": settings.SITE_URL or request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "accounts/account.html", context, status=form.http_status)


@require_POST
@login_required(redirect_field_name=None)
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    tokens.revoke_token(get_object_or_404(access.signed_in_user(request).tokens, pk=pk))
    return redirect("account")


@require_POST
def preferences(request: HttpRequest) -> HttpResponse:
    """Store language and theme in cookies. An account keeps the language too, for its e-mail."""
    back = request.POST.get("next", "")
    language = request.POST.get("language", "")
    theme = request.POST.get("theme", "")
    is_local = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    # With a paste, the browser is told to send it on, so that its results are shown again.
    response = redirect(back if is_local else "home", preserve_request="text" in request.POST)
    if language in dict(settings.LANGUAGES):
        response.set_cookie(
            settings.LANGUAGE_COOKIE_NAME, language, _COOKIE_SECONDS, samesite="Lax"
        )
    else:
        language = ""
    if theme in ("light", "dark", "auto"):
        response.set_cookie("theme", theme, _COOKIE_SECONDS, samesite="Lax")
    if isinstance(request.user, User):
        accounts.set_preferences(
            request.user,
            language=language,
            wants_mail=_SWITCH.get(request.POST.get("mail", "")),
            wants_digest=_SWITCH.get(request.POST.get("digest", "")),
        )
    return response
