"""Word and sign a delivery for its receiver."""

import base64
import hmac
import json
import tomllib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.conf import settings
from django.utils import translation
from standardwebhooks import Webhook as Signer

from issues.models import Delivery, Status, Topic, Webhook

SERVICES = tomllib.loads(Path(__file__).with_name("services.toml").read_text("utf-8"))

# Gives the lines that another app adds to a chat's message.
Findings = Callable[[Delivery], list[str]]


class Message(NamedTuple):
    url: str
    body: bytes
    headers: dict[str, str]


def no_findings(delivery: Delivery) -> list[str]:
    return []


def message_for(delivery: Delivery, now: datetime, findings: Findings = no_findings) -> Message:
    hook = delivery.webhook
    if hook.kind == Webhook.Kind.STANDARD:
        body = json.dumps(_payload(delivery))
        message_id = f"msg_{delivery.message_id.hex}"
        return Message(
            hook.url, body.encode(), standard_headers(hook.secret, message_id, now, body)
        )
    url = hook.url
    service = SERVICES[hook.kind]
    with translation.override(hook.language):
        content = json.loads(
            json.dumps(service["body"]).replace(
                '"TEXT"', json.dumps(_text(delivery, service, findings))
            )
        )
    if hook.secret and hook.kind == Webhook.Kind.FEISHU:
        content |= feishu_signature(hook.secret, now)
    if hook.secret and hook.kind == Webhook.Kind.DINGTALK:
        url += ("&" if "?" in url else "?") + urlencode(dingtalk_signature(hook.secret, now))
    return Message(url, json.dumps(content, ensure_ascii=False).encode(), {})


def standard_headers(secret: str, message_id: str, now: datetime, body: str) -> dict[str, str]:
    signature = Signer(secret).sign(message_id, now, body)
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signature,
    }


def feishu_signature(secret: str, now: datetime) -> dict[str, str]:
    seconds = str(int(now.timestamp()))
    return {"timestamp": seconds, "sign": _signed(key=f"{seconds}\n{secret}", message="")}


def dingtalk_signature(secret: str, now: datetime) -> dict[str, str]:
    milliseconds = str(int(now.timestamp() * 1_000))
    return {
        "timestamp": milliseconds,
        "sign": _signed(key=secret, message=f"{milliseconds}\n{secret}"),
    }


def _signed(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _address(delivery: Delivery) -> str:
    about = delivery.post or delivery.thread
    site_url = settings.SITE_URL or delivery.webhook.site_url
    path = about.get_absolute_url() if about else delivery.path
    return site_url + path


def _actor(delivery: Delivery) -> str:
    return delivery.actor.name if delivery.actor else ""


def _payload(delivery: Delivery) -> dict[str, Any]:
    data: dict[str, Any] = {"actor": _actor(delivery) or None, "url": _address(delivery)}
    data |= delivery.details
    if thread := delivery.thread:
        data["thread"] = {
            "id": thread.pk,
            "title": thread.title,
            "status": delivery.status,
            "labels": thread.label_names,
            "space": thread.space.slug,
        }
        data["post"] = delivery.post_id
    return {"type": delivery.topic, "timestamp": delivery.created_at.isoformat(), "data": data}


def _text(delivery: Delivery, service: dict[str, Any], findings: Findings) -> str:
    if thread := delivery.thread:
        news = (
            Status(delivery.status).label
            if delivery.topic == Topic.STATUS
            else Topic(delivery.topic).label
        )
        heading = f"{news} · {_actor(delivery)}\n#{thread.pk} {thread.title}"
        line = "\n".join([heading, *findings(delivery)])
    else:
        line = delivery.text or translation.gettext("This is a test.")
    # The name comes first, for bots that take only messages with a keyword.
    escaped = f"[Dejalog] {line}".translate(str.maketrans(service["escapes"]))
    link = f"\n{_address(delivery)}"
    max_bytes = service["most_bytes"] - len(link.encode())
    return escaped.encode()[:max_bytes].decode(errors="ignore") + link
