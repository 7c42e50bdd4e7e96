"""The admins' pages. Every change redirects, so that reloading repeats none."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from issues import access
from issues.accounts.forms import LinkForm, RoleForm
from issues.actions import accounts, imported_people
from issues.errors import RefusalError
from issues.models import Role, User
from issues.text.intake import storable
from issues.views.once import make_secret_once, show_secret
from issues.views.paging import page_of

_PAGE_SIZE = 50


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def people(request: HttpRequest) -> HttpResponse:
    admin = access.signed_in_user(request)
    access.require_admin(admin)
    if request.method == "POST":
        role = Role(RoleForm(request.POST).checked()["role"])
        note = _("Pass this link on. It makes one %(role)s account, and is not shown again.")
        make_secret_once(
            request,
            lambda: request.build_absolute_uri(accounts.invite(admin, role)),
            note % {"role": role.label},
        )
        return _back(request, "people")
    typed = storable(request.GET.get("name", "").strip())
    found = access.managed_people(admin).filter(
        Q(username__icontains=typed) | Q(email__icontains=typed)
    )
    context = {
        "page": page_of(request, found.order_by("username"), _PAGE_SIZE),
        "invitations": accounts.open_invitations(admin),
        "has_imported": imported_people.unlinked_people(admin).exists(),
        "roles": Role.choices,
    }
    return render(request, "accounts/people.html", context)


@require_POST
@login_required(redirect_field_name=None)
def change_person(request: HttpRequest, pk: int) -> HttpResponse:
    admin = access.signed_in_user(request)
    person = get_object_or_404(access.managed_people(admin), pk=pk)
    if "reset" in request.POST:
        link = request.build_absolute_uri(accounts.password_reset_path(admin, person))
        note = _("Pass this link on to %(name)s. It works once, and is not shown again.")
        show_secret(request, link, note % {"name": person.name})
        return _back(request, "people")
    try:
        messages.success(request, _change(request, admin, person))
    except RefusalError as refusal:
        messages.error(request, refusal.detail)
    admin.refresh_from_db()
    return _back(request, "people") if access.is_admin(admin) else redirect("home")


def _change(request: HttpRequest, admin: User, person: User) -> str:
    """Make the change, and return what to say of it."""
    if "active" not in request.POST:
        accounts.change_person(admin, person, **RoleForm(request.POST).checked())
        return _("%(name)s now has the role %(role)s.") % {
            "name": person.name,
            "role": person.get_role_display(),
        }
    accounts.change_person(admin, person, is_active=request.POST["active"] == "on")
    if person.is_active:
        return _("%(name)s can sign in again, and needs new tokens.") % {"name": person.name}
    return _("%(name)s is deactivated and signed out.") % {"name": person.name}


@require_POST
@login_required(redirect_field_name=None)
def withdraw_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    accounts.withdraw_invitation(access.signed_in_user(request), pk)
    messages.success(request, _("The invitation is withdrawn."))
    return _back(request, "people")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def imported(request: HttpRequest) -> HttpResponse:
    admin = access.signed_in_user(request)
    unlinked = imported_people.unlinked_people(admin)
    if request.method == "POST":
        try:
            fields = LinkForm(request.POST).checked()
            person = get_object_or_404(User.objects.exclude(imported_name=""), pk=fields["person"])
            account = imported_people.link_to_account(admin, person, fields["account"])
            done = _("What %(imported)s wrote now belongs to %(name)s.")
            messages.success(request, done % {"imported": person.name, "name": account.name})
        except RefusalError as refusal:
            messages.error(request, refusal.detail)
        return _back(request, "imported-people")
    found = unlinked.filter(imported_name__icontains=storable(request.GET.get("name", "").strip()))
    with_source = imported_people.with_source(found).annotate(post_count=Count("posts"))
    page = page_of(request, with_source.order_by("-post_count", "pk"), _PAGE_SIZE)
    return render(request, "accounts/imported.html", {"page": page})


def _back(request: HttpRequest, route: str) -> HttpResponse:
    """Return to a list, with the search and the page that the form was sent from."""
    return redirect(reverse(route, query=request.GET))
