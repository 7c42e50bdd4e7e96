from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from issues import access
from issues.errors import RefusalError
from issues.models import Thread
from issues.throttling import count_request
from issues.views.once import submit_once
from issues.views.paging import page_of
from kb.access import visible_article, visible_articles, visible_history, visible_origin
from kb.known_issues import articles, hits, rules
from kb.known_issues.forms import ArticleForm

_PAGE_SIZE = 30


@require_safe
def article_list(request: HttpRequest) -> HttpResponse:
    viewer = access.within(request.user, request.GET.get("space"))
    found = visible_articles(viewer).order_by("-updated_at", "-pk")
    if words := request.GET.get("q", "").strip():
        count_request(request)
        found = articles.holding_words(found, words)
    page = page_of(request, found, _PAGE_SIZE)
    context = {
        "page": page,
        "rows": zip(page, hits.counts_of(page.rows, viewer), strict=True),
        "words": words,
        "can_edit": access.maintains_any(request.user),
    }
    return render(request, "kb/known_issues/list.html", context)


@require_safe
def article_page(request: HttpRequest, pk: int) -> HttpResponse:
    article = visible_article(request.user, pk)
    context = {
        "article": article,
        "origin": visible_origin(request.user, article),
        "hit_count": hits.counts_of([article], request.user)[0],
        "history": visible_history(request.user, article),
        "can_edit": access.maintains(request.user, article.space_id),
    }
    return render(request, "kb/known_issues/article.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def new_article(request: HttpRequest) -> HttpResponse:
    access.require_any_maintainer(request.user)
    thread = _origin(request)
    initial = {"published": True, **(articles.suggested_from(thread) if thread else {})}
    return new_article_page(request, initial, thread)


def new_article_page(
    request: HttpRequest, initial: dict[str, Any], thread: Thread | None
) -> HttpResponse:
    user = access.signed_in_user(request)
    initial = {"space": articles.default_space(user, thread), **initial}
    form = ArticleForm(request.POST if request.method == "POST" else None, initial=initial)

    def create() -> str:
        return articles.create_article(user, form.content(), thread).get_absolute_url()

    if _is_to_be_saved(request, form):
        with form.showing_refusals():
            return redirect(submit_once(request, create))
    return _edit_page(request, form, is_draft=thread is not None and not thread.is_public)


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def edit_article(request: HttpRequest, pk: int) -> HttpResponse:
    user = access.signed_in_user(request)
    article = visible_article(user, pk)
    access.require_maintainer(user, article.space_id)
    newest = {"revision": article.revisions.values_list("pk", flat=True).first()}
    initial = articles.content_of(article) | newest
    form = ArticleForm(request.POST if request.method == "POST" else None, initial=initial)
    if _is_to_be_saved(request, form):
        try:
            began_from = form.cleaned_data["revision"]
            return redirect(articles.edit_article(user, article, form.content(), began_from))
        except articles.EditConflictError as conflict:
            form = ArticleForm(conflict.merged | newest)
            form.show_conflict(conflict, theirs=initial)
        except RefusalError as refusal:
            form.refuse(refusal)
    return _edit_page(request, form)


def _origin(request: HttpRequest) -> Thread | None:
    number = request.GET.get("thread", "")[:18]
    if number and not number.isdecimal():
        raise Http404
    return access.visible_thread(request.user, int(number)) if number else None


def _is_to_be_saved(request: HttpRequest, form: ArticleForm) -> bool:
    return form.is_valid() and "preview" not in request.POST


def _edit_page(request: HttpRequest, form: ArticleForm, *, is_draft: bool = False) -> HttpResponse:
    context: dict[str, Any] = {"form": form, "is_draft": is_draft}
    if "preview" in request.POST and form.is_valid():
        with form.showing_refusals():
            kind = form.cleaned_data["rule_kind"]
            rule = articles.checked_rule(kind, form.cleaned_data["rule"])
            threads, count = rules.preview(kind, rule, access.visible_to(request.user))
            context |= {"hits": threads, "count": count}
    return render(request, "kb/known_issues/edit.html", context, status=form.http_status)
