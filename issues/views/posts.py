from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from issues import access
from issues.actions import moderation, pictures, posts
from issues.attachments.serving import download
from issues.forms.posts import EditForm, PasteForm
from issues.models import Attachment
from issues.text.differences import changed_lines
from issues.throttling import count_request
from issues.views.composer import composer

_REVISIONS_SHOWN = 20


@require_safe
def raw_post(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    post = access.readable_post(request.user, post_id, thread_id)
    return HttpResponse(post.text, content_type="text/plain; charset=utf-8")


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def edit_post(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    post = access.readable_post(user, post_id, thread_id)
    access.require_authorship(user, post)
    form = composer(
        request,
        EditForm,
        stored_text=post.text,
        initial={"text": post.text, "version": post.version},
    )
    version = form["version"].value()
    # With the version, so that an old draft cannot undo a later edit.
    draft = f"edit-{post.pk}-{version}"
    if form.is_ready():
        with form.showing_refusals():
            count_request(request)
            post = posts.edit_post(user, post, **form.cleaned_data)
            messages.success(request, _("Your edit is saved."), extra_tags=draft)
            return redirect(post)
    is_overtaken = "version" in form.errors
    revisions = list(post.revisions.select_related("replaced_by")[:_REVISIONS_SHOWN])
    later_texts = [post.text, *(revision.text for revision in revisions)]
    context = {
        "post": post,
        "form": form,
        "draft": draft,
        # Once the other edit has been shown, sending the form again saves this one over it.
        "version": post.version if is_overtaken else version,
        "is_overtaken": is_overtaken,
        "history": [
            (old, changed_lines(old.text, new))
            for old, new in zip(revisions, later_texts, strict=False)
        ],
    }
    return render(request, "issues/edit_post.html", context, status=form.http_status)


@require_POST
@login_required(redirect_field_name=None)
def split(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    user = access.signed_in_user(request)
    return redirect(
        posts.split_off(
            user, access.readable_post(user, post_id, thread_id), request.POST.get("title", "")
        )
    )


@require_POST
@login_required(redirect_field_name=None)
def hide_post(request: HttpRequest, thread_id: int, post_id: int) -> HttpResponse:
    user, hidden, reason = (
        access.signed_in_user(request),
        "restore" not in request.POST,
        request.POST.get("reason", ""),
    )
    return redirect(
        moderation.set_post_hidden(
            user, access.readable_post(user, post_id, thread_id), hidden, reason
        )
    )


@require_safe
def attachment(request: HttpRequest, pk: int) -> HttpResponseBase:
    return download(access.visible_attachment(request.user, pk))


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def correct_picture(request: HttpRequest, pk: int) -> HttpResponse:
    user = access.signed_in_user(request)
    picture = access.visible_attachment(user, pk)
    if picture.post is None or picture.kind != Attachment.Kind.IMAGE:
        raise Http404
    access.require_authorship(user, picture.post)
    stored = picture.recognized_text or ""
    form = PasteForm(request.POST if request.method == "POST" else None, initial={"text": stored})
    if form.is_valid():
        with form.showing_refusals():
            count_request(request)
            pictures.correct_text(
                user, picture, form.cleaned_data["text"], request.POST.get("seen")
            )
            return redirect(picture.post)
    context = {"picture": picture, "form": form, "stored": stored}
    return render(request, "issues/correct_picture.html", context, status=form.http_status)


@require_POST
@login_required(redirect_field_name=None)
def remove_attachment(request: HttpRequest, pk: int) -> HttpResponse:
    user = access.signed_in_user(request)
    found = access.visible_attachment(user, pk)
    posts.remove_attachment(user, found)
    return redirect(found.post or "home")
