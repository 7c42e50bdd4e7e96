from functools import partial

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from issues import access
from issues.actions import webhooks
from issues.forms.base import ActionForm
from issues.models import Topic, Webhook
from issues.models.threads import URL_LENGTH
from issues.notifications import deliveries
from issues.views.once import submit_once

_LOG_ROWS = 100


class WebhookForm(ActionForm):
    name = forms.CharField(label=_("Name"), required=False, max_length=100)
    kind = forms.ChoiceField(label=_("Send to"), choices=Webhook.Kind.choices)
    url = forms.CharField(label=_("URL"), max_length=URL_LENGTH)
    secret = forms.CharField(
        label=_("Signing secret"),
        required=False,
        max_length=200,
        help_text=_("If your Feishu or DingTalk bot, or your program, has one."),
    )
    space = forms.CharField(required=False)
    topics = forms.MultipleChoiceField(
        label=_("Events"),
        choices=Topic.choices,
        initial=[topic for topic in Topic.values if topic != Topic.DIGEST],
        widget=forms.CheckboxSelectMultiple,
    )


class EditWebhookForm(WebhookForm):
    kind = None  # type: ignore[assignment]
    url = forms.CharField(
        label=_("URL"),
        required=False,
        max_length=URL_LENGTH,
        help_text=_("Left empty, the stored one is kept."),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def webhook_list(request: HttpRequest) -> HttpResponse:
    admin = access.signed_in_user(request)
    access.require_admin(admin)
    form = WebhookForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            site_url = request.build_absolute_uri("/").rstrip("/")
            add = partial(webhooks.add_webhook, admin, site_url=site_url, **form.cleaned_data)
            return redirect(submit_once(request, lambda: reverse("webhook", args=[add().pk])))
    context = {"form": form, "webhooks": Webhook.objects.select_related("space").order_by("pk")}
    return render(request, "issues/webhooks.html", context, status=form.http_status)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@login_required
def webhook_page(request: HttpRequest, pk: int) -> HttpResponse:
    admin = access.signed_in_user(request)
    access.require_admin(admin)
    webhook = get_object_or_404(Webhook, pk=pk)
    if "remove" in request.POST:
        webhooks.remove_webhook(admin, webhook)
        return redirect("webhooks")
    space = webhook.space.slug if webhook.space else ""
    initial = {"name": webhook.name, "topics": webhook.topics, "space": space}
    form = EditWebhookForm(request.POST if "edit" in request.POST else None, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            webhooks.edit_webhook(admin, webhook, **form.cleaned_data)
    elif "active" in request.POST:
        webhooks.set_active(admin, webhook, request.POST["active"] == "on")
    elif request.method == "POST" and not form.is_bound:
        deliveries.send(webhooks.queue_test(admin, webhook))
    if request.method == "POST" and not form.errors:
        return redirect("webhook", pk)
    log = webhook.deliveries.order_by("-pk")[:_LOG_ROWS]
    context = {"webhook": webhook, "form": form, "deliveries": log}
    return render(request, "issues/webhook.html", context, status=form.http_status)
