import json
import re
import threading
from datetime import UTC, datetime

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from issues.models import Delivery, Topic, Webhook
from issues.notifications import messages, outbound
from kb import tasks
from tests.support import logs
from tests.support.pages import texts
from tests.support.services import eventually
from tests.support.stand_in import stand_in


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOW = ["127.0.0.1"]
    with stand_in(
        lambda call: server.replies.pop(0) if server.replies else {"code": 0, "errcode": 0}
    ) as server:
        server.replies = []
        yield server


@pytest.fixture
def add(admin, receiver):
    def add(kind="standard", topics=Topic.values, secret=""):
        form = {
            "kind": kind,
            "url": f"{receiver.url}/hook?key=1",
            "topics": topics,
            "secret": secret,
        }
        return admin.browser.post("/webhooks/", form)

    return add


def deliver_when_due():
    Delivery.objects.update(due_at=timezone.now())
    Webhook.objects.update(quiet_until=timezone.now())
    tasks.deliver()


def test_signatures_match_the_published_methods():
    then = datetime.fromtimestamp(1_700_000_000, UTC)
    chat_time = datetime.fromtimestamp(1_599_360_473, UTC)
    headers = messages.standard_headers(
        "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3", "msg_1", then, '{"a":1}'
    )
    assert headers["webhook-signature"] == "v1,WUgAXU8H0NQ1/7M+TtMwKma2b74a3/TCgekiM3YUdN8="
    assert (
        messages.feishu_signature("demo", chat_time)["sign"]
        == "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8="
    )
    assert (
        messages.dingtalk_signature("demo", chat_time)["sign"]
        == "eblRZvilBzXa6Ce18IeBM4pMy1rYNWKicaCg6VMwQe0="
    )


def test_a_program_hears_of_public_threads_alone(asker, add, receiver):
    add()
    thread = asker.resolve("question", title="导出失败")
    asker.resolve("question", private=True)
    asker.edit(asker.ask("made private before it was sent"), private=True)
    deliver_when_due()
    heard = [
        Verifier(Webhook.objects.get().secret).verify(call.body, dict(call.headers))
        for call in receiver.calls
    ]
    assert [(news["type"], news["data"]["thread"]["status"]) for news in heard] == [
        ("thread.opened", "open"),
        ("thread.replied", "open"),
        ("thread.status_changed", "resolved"),
    ]
    assert heard[0]["data"]["url"] == thread["url"]
    assert heard[0]["data"]["thread"]["title"] == "导出失败"


def test_retries_back_off_keep_their_id_and_are_logged(asker, admin, add, receiver):
    page = add().url
    receiver.replies += [
        (500, ""),
        (302, "", {"Location": receiver.url}),
        (429, "", {"Retry-After": 9_000}),
    ]
    asker.ask("question")
    gaps = []
    for _try in range(3):
        deliver_when_due()
        tasks.deliver()
        gaps.append((Delivery.objects.get().due_at - timezone.now()).total_seconds())
    assert gaps[0] < 10
    assert 250 < gaps[1] < 400
    assert gaps[2] > 8_000
    assert "HTTP 429" in admin.page(page)
    deliver_when_due()
    deliver_when_due()
    assert len(receiver.calls) == 4
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == 1


def test_a_receiver_that_is_gone_pauses_its_webhook(asker, admin, add, receiver):
    page = add().url
    receiver.replies.append((410, ""))
    asker.ask("one")
    asker.ask("two")
    deliver_when_due()
    assert len(receiver.calls) == 1
    assert "Paused" in admin.page(page)


@pytest.mark.parametrize(
    ("kind", "path", "refusal", "throttle"),
    [
        ("feishu", "content.text", {"code": 19021}, {"code": 11232}),
        ("dingtalk", "text.content", {"errcode": 310000}, {"errcode": 410100}),
        ("wecom", "text.content", {"errcode": 93000}, {"errcode": 45009}),
        ("slack", "text", (404, "no_service"), (429, "")),
    ],
)
def test_chat_messages_ping_nobody_keep_pace_and_read_refusals(
    asker, worker, add, receiver, settings, kind, path, refusal, throttle
):
    settings.MAX_TITLE_CHARACTERS = 2_000
    add(kind, [Topic.OPENED], secret="demo" if kind in ("feishu", "dingtalk") else "")
    thread = asker.resolve(
        "", title='<at user_id="all"> <!channel> <@all> @all "TEXT" ' + "长" * 1_500
    )
    asker.ask("second")
    asker.ask("third")
    worker.run()
    receiver.replies += ["ok" if kind == "slack" else {"code": 0, "errcode": 0}, refusal, throttle]
    deliver_when_due()
    (call,) = receiver.calls
    text = body = json.loads(call.body)
    for key in path.split("."):
        text = text[key]
    assert "@" not in text
    if kind != "dingtalk":
        assert "<" not in text
    assert text.endswith(thread["url"])
    assert len(text.encode()) <= (2_048 if kind == "wecom" else 4_000)
    assert ("sign" in body) == (kind == "feishu")
    assert ("sign" in call.query) == (kind == "dingtalk")
    assert call.one("key") == "1"
    deliver_when_due()
    deliver_when_due()
    assert list(Delivery.objects.order_by("pk").values_list("state", flat=True)) == [
        "sent",
        "failed",
        "pending",
    ]


def test_the_test_button_and_the_rule_on_private_addresses(admin, add, receiver, settings):
    page = add().url
    assert "HTTP 200" in admin.browser.post(page, follow=True).text
    settings.WEBHOOK_ALLOW = []
    assert "DEJALOG_WEBHOOK_ALLOW" in add().text
    assert "DEJALOG_WEBHOOK_ALLOW" in admin.browser.post(page, follow=True).text
    assert len(receiver.calls) == 1
    assert Webhook.objects.count() == 1


def test_the_address_that_was_checked_is_the_one_called(receiver, monkeypatch, settings):
    asked = []
    resolve = outbound.socket.getaddrinfo

    def answering_once(host, *arguments, **options):
        asked.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(outbound.socket, "getaddrinfo", answering_once)
    settings.WEBHOOK_ALLOW = ["hooks.test"]
    outbound.post(receiver.url.replace("127.0.0.1", "hooks.test"), b"{}", {})
    assert asked.count("hooks.test") == 1
    assert receiver.calls[0].headers["Host"].startswith("hooks.test:")
    with pytest.raises(outbound.RefusedError):
        outbound.post(receiver.url.replace("//", "//hooks.test@"), b"{}", {})


def test_which_numbers_count_as_private(settings):
    """Nothing is called here: these are only classified."""
    settings.WEBHOOK_ALLOW = ["10.1.0.0/16"]
    refused = [
        "127.0.0.2",
        "::1",
        "::ffff:127.0.0.1",
        "64:ff9b::7f00:1",
        "10.2.0.1",
        "100.64.0.1",
        "fe80::1",
    ]
    assert [number for number in [*refused, "10.1.2.3"] if outbound.is_allowed("host", number)] == [
        "10.1.2.3"
    ]


def test_a_chat_is_told_the_cause_and_the_best_public_fix(asker, helper, worker, add, receiver):
    helper.resolve(logs.DISK_FULL, "Prune the old archives.")
    asker.resolve(logs.DISK_FULL, "Classified steps.", private=True)
    worker.run()
    add("feishu", [Topic.OPENED])
    asker.ask(logs.DISK_FULL, title="Export stops")
    deliver_when_due()
    assert receiver.calls == []
    worker.run()
    deliver_when_due()
    text = json.loads(receiver.calls[0].body)["content"]["text"]
    assert "No space left on device" in text
    assert "Accepted answer: Prune the old archives." in text
    assert "Classified" not in text


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        ("feishu", {"code": 9499}),
        ("feishu", (400, {"code": 9499})),
        ("dingtalk", {"errcode": 660026}),
        ("dingtalk", {"errcode": 130101}),
        ("wecom", "Please sign in"),
        ("slack", "Please sign in"),
    ],
)
def test_a_message_that_did_not_arrive_is_tried_again(
    admin, asker, worker, add, receiver, kind, reply
):
    page = add(kind, [Topic.OPENED])["Location"]
    receiver.replies.append(reply)
    asker.ask("words")
    worker.run()
    deliver_when_due()
    (row,) = texts(admin.page(page), ".row")
    assert re.search(r"Waiting.*Next try.*HTTP \d+ (\{|Please sign in)", row)


def test_a_hanging_webhook_is_not_waited_for(asker, add, settings):
    released = threading.Event()
    settings.WEBHOOK_PATIENCE_SECONDS = 0
    add(topics=[Topic.OPENED])
    with stand_in(lambda call: released.wait() and {}) as hanging:
        Webhook.objects.update(url=hanging.url)
        asker.ask("words")
        deliver_when_due()
        eventually(lambda: hanging.calls)
        assert Delivery.objects.get().state == "pending"
        released.set()
        eventually(lambda: Delivery.objects.get().state == "sent")
        eventually(lambda: Webhook.objects.get().quiet_until < timezone.now())


def test_a_webhook_is_named_and_edited_without_losing_its_secrets(admin, add):
    page = add("feishu", secret="given")["Location"]
    before = Webhook.objects.values("url", "secret").get()
    admin.browser.post(page, {"edit": "", "name": "Night shift", "topics": [Topic.OPENED]})
    assert texts(admin.page(page), "h1") == ["Night shift"]
    assert Webhook.objects.values("url", "secret").get(topics=[Topic.OPENED]) == before


def test_a_typed_secret_is_used_or_refused(add):
    assert add(secret="my own").status_code == 400
    assert add("slack", secret="my own").status_code == 400
    secret = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"
    add(secret=secret)
    assert Webhook.objects.get().secret == secret
