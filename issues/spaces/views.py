from collections import Counter

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db.models import Count, Q
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from issues import access
from issues.actions import labels, spaces
from issues.forms.base import ActionForm
from issues.models import Label, Space, User
from issues.models.spaces import GENERAL_ID
from issues.models.threads import UNSOLVED, ThreadQuerySet
from issues.spaces.forms import LabelForm, MemberForm, NewSpaceForm, SettingsForm
from issues.templatetags.labels import undefined_label

_THREADS_FOR_LABELS = 500
_MAX_USUAL_LABELS = 30
_ROWS = 10


@require_http_methods(["GET", "HEAD", "POST"])
def space_list(request: HttpRequest) -> HttpResponse:
    form = NewSpaceForm(request.POST if request.method == "POST" else None)
    if form.is_bound:
        if not isinstance(request.user, User):
            return redirect_to_login(request.path)
        access.require_admin(request.user)
        if form.is_valid():
            with form.showing_refusals():
                space = spaces.create_space(request.user, **form.cleaned_data)
                return redirect("space-settings", space.slug)
    by_space = access.visible_to(request.user).values_list("space")
    counted = by_space.annotate(Count("pk"), unsolved=Count("pk", filter=Q(status__in=UNSOLVED)))
    counts = {pk: (threads, unsolved) for pk, threads, unsolved in counted}
    rows = [(space, *counts.get(space.pk, (0, 0))) for space in access.visible_spaces(request.user)]
    return render(
        request, "spaces/list.html", {"rows": rows, "form": form}, status=form.http_status
    )


@require_safe
def space_page(request: HttpRequest, slug: str) -> HttpResponse:
    viewer = request.user
    space = access.visible_space(viewer, slug)
    threads = access.visible_to(viewer).filter(space=space).order_by("-updated_at", "-pk")
    labels = list(space.labels.filter(is_defined=True))
    context = {
        "space": space,
        "threads": threads.as_rows()[:_ROWS],
        "labels": labels,
        "usual_labels": _usual_labels(threads, labels),
        "is_watching": space.watches.filter(user=viewer.pk or 0).exists(),
        "can_maintain": access.maintains(viewer, space.pk),
    }
    return render(request, "spaces/space.html", context)


def _usual_labels(threads: ThreadQuerySet, defined: list[Label]) -> list[Label]:
    """Return the latest threads' commonest other labels. An imported tracker may have hundreds."""
    latest = threads.values_list("label_names", flat=True)[:_THREADS_FOR_LABELS]
    counts = Counter(name for names in latest for name in names)
    for label in defined:
        del counts[label.name]
    commonest = counts.most_common(_MAX_USUAL_LABELS)
    return [undefined_label(name) for name, _count in commonest]


@require_POST
@login_required(redirect_field_name=None)
def watch(request: HttpRequest, slug: str) -> HttpResponse:
    user = access.signed_in_user(request)
    space = access.visible_space(user, slug)
    spaces.watch_space(user, space, request.POST.get("watching") == "on")
    return redirect(space)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def settings_page(request: HttpRequest, slug: str) -> HttpResponse:
    user = access.signed_in_user(request)
    space = access.visible_space(user, slug)
    access.require_maintainer(user, space.pk)
    forms = _forms(request, user, space)
    if request.method == "POST" and _act(request, user, space, forms):
        messages.success(request, _("Saved."))
        still_maintains = access.maintainers_of(space.pk).filter(pk=user.pk).exists()
        return redirect("space-settings", slug) if still_maintains else redirect("spaces")
    context = {
        "space": space,
        "forms": forms,
        "members": space.memberships.select_related("user").order_by("role", "user__username"),
        "labels": space.labels.filter(is_defined=True),
    }
    status = max(form.http_status for form in forms.values())
    return render(request, "spaces/settings.html", context, status=status)


def _forms(request: HttpRequest, user: User, space: Space) -> dict[str, ActionForm]:
    def sent(action: str) -> QueryDict | None:
        return request.POST if action in request.POST else None

    return {
        "settings": SettingsForm(
            sent("settings"),
            initial=model_to_dict(space),
            may_set_privacy=access.is_admin(user) and space.pk != GENERAL_ID,
        ),
        "member": MemberForm(sent("member"), auto_id="member-%s"),
        "label": LabelForm(sent("label"), auto_id="label-%s"),
    }


def _act(request: HttpRequest, user: User, space: Space, forms: dict[str, ActionForm]) -> bool:
    """Do what the form that was sent asks, and return whether it was done."""
    if "remove_member" in request.POST:
        spaces.remove_member(user, space, request.POST["remove_member"])
        return True
    if "withdraw_label" in request.POST:
        labels.withdraw_label(user, space, request.POST["withdraw_label"])
        return True
    for form in filter(ActionForm.is_valid, forms.values()):
        with form.showing_refusals():
            if isinstance(form, SettingsForm):
                spaces.change_space(user, space, **form.changes())
            elif isinstance(form, MemberForm):
                spaces.set_member(user, space, **form.cleaned_data)
            else:
                labels.define_label(user, space, **form.cleaned_data)
            return True
    return False
