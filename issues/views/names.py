"""The names that are offered while someone types a mention."""

from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from issues import access
from issues.models import User
from issues.text.intake import storable

_MAX_OFFERED = 8


@require_safe
@login_required(redirect_field_name=None)
def names(request: HttpRequest) -> JsonResponse:
    """Offer those whom the writer knows of already, and not every account on the site."""
    user = access.signed_in_user(request)
    number = request.GET.get("thread", "")[:18]
    if number.isdecimal():
        thread = access.visible_thread(user, int(number))
        space = thread.space
        people = access.viewers_of(thread)
        is_known = Q(pk__in=access.visible_posts(user, thread).values("author"))
    else:
        space = access.space_to_post_in(user, request.GET.get("space"))
        people = User.objects.all()
        is_known = Q()
    is_known |= Q(pk__in=access.maintainers_of(space.pk).values("pk"))
    if space.pk in access.joined_ids(user) or access.maintains(user, space.pk):
        is_known |= Q(pk__in=space.memberships.values("user"))
    typed = storable(request.GET.get("q", "")[:150])
    found = people.filter(is_known, is_active=True, username__istartswith=typed).exclude(pk=user.pk)
    offered = found.order_by("username").values_list("username", flat=True)[:_MAX_OFFERED]
    return JsonResponse({"names": list(offered)})
