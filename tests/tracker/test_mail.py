import re
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from allauth.account.models import EmailAddress
from django.test import Client
from django.utils import timezone

from issues.models import Notification, OutgoingMail
from kb import tasks
from kb.site import environment
from tests.support.services import free_port


class Mailbox(list):
    is_down = False

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.is_down:
            return "451 Try later"
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def link(self, part):
        return re.search(rf"http://testserver\S*{part}\S*", self[-1].get_content())[0]


@pytest.fixture
def mailbox(asker, settings, monkeypatch):
    mailbox = Mailbox()
    server = Controller(mailbox, "127.0.0.1", free_port())
    monkeypatch.setenv("DEJALOG_EMAIL_URL", f"smtp://127.0.0.1:{server.port}")
    settings.SITE_URL = "http://testserver"
    settings.SENDS_MAIL = True
    for name, value in environment.mail(settings.SITE_URL).items():
        setattr(settings, name, value)
    EmailAddress.objects.create(
        user=asker.user, email="ana@example.org", primary=True, verified=True
    )
    server.start()
    yield mailbox
    server.stop()


def test_a_reply_is_mailed_once_in_the_readers_language(asker, helper, mailbox):
    thread = asker.ask("question", title="加载失败\nBcc: x@example.org <b>")
    asker.browser.post("/preferences/", {"language": "zh-hans"})
    helper.reply(thread, "Try <this> & that.")
    tasks.deliver()
    tasks.deliver()
    (message,) = mailbox
    assert message["To"] == "ana@example.org"
    assert message["Bcc"] is None
    assert (
        message["Subject"].strip() == f"[Dejalog #{thread['id']}] 加载失败 Bcc: x@example.org <b>"
    )
    assert "bo 回复了" in message.get_content()
    assert "Try <this> & that." in message.get_content()


def test_the_unsubscribe_link_needs_no_sign_in_and_opening_it_changes_nothing(
    asker, helper, mailbox, settings
):
    first = asker.ask("first")
    second = asker.ask("second")
    helper.reply(first, "one")
    tasks.deliver()
    link = mailbox.link("unsubscribe")
    reader = Client(enforce_csrf_checks=True)
    assert link in mailbox[0]["List-Unsubscribe"]
    settings.PRIVATE_SITE = True
    assert "Stop watching" in reader.get(link).text
    assert asker.get(f"threads/{first['id']}/subscription/")["watching"]
    assert reader.post(link[:-2] + "/").status_code == 404

    reader.post(link, {"thread": ""})
    helper.reply(first, "two")
    helper.reply(second, "three")
    tasks.deliver()
    assert [message["Subject"][-5:] for message in mailbox] == ["first", "econd"]
    reader.post(link, {"List-Unsubscribe": "One-Click"})
    helper.reply(second, "four")
    tasks.deliver()
    assert len(mailbox) == 2
    assert len(asker.notifications()) == 3


def test_mail_waits_for_a_server_that_is_down_and_skips_what_was_hidden(
    asker, helper, maintainer, mailbox
):
    thread = asker.ask("question")
    helper.reply(thread, "kept")
    spam = helper.reply(thread, "spam")
    mailbox.is_down = True
    tasks.deliver()
    maintainer.post(f"threads/{thread['id']}/posts/{spam['id']}/hide/")
    mailbox.is_down = False
    Notification.objects.exclude(mail_at=None).update(mail_at=timezone.now())
    tasks.deliver()
    (message,) = mailbox
    assert "kept" in message.get_content()


def test_an_unconfirmed_address_gets_no_notifications(asker, helper, mailbox):
    helper.browser.post("/accounts/email/", {"email": "bo@example.org", "action_add": ""})
    confirm = mailbox.link("confirm-email")
    thread = helper.ask("question")
    asker.reply(thread, "one")
    tasks.deliver()
    assert len(mailbox) == 1
    helper.browser.post(confirm)
    asker.reply(thread, "two")
    tasks.deliver()
    assert [message["To"] for message in mailbox] == ["bo@example.org"] * 2


def test_a_password_is_reset_by_mail(visitor, mailbox):
    visitor.browser.post("/accounts/password/reset/", {"email": "ana@example.org"})
    form = visitor.browser.get(mailbox.link("reset")).url
    visitor.browser.post(form, {"password1": "tensor-board-41", "password2": "tensor-board-41"})
    assert (
        Client().post("/accounts/login/", {"login": "ana", "password": "tensor-board-41"}).url
        == "/"
    )


def test_a_password_reset_waits_for_the_mail_server_and_says_so(mailbox):
    mailbox.is_down = True
    page = Client().post("/accounts/password/reset/", {"email": "ana@example.org"}, follow=True)
    assert "tried again" in page.text
    mailbox.is_down = False
    OutgoingMail.objects.update(due_at=timezone.now())
    tasks.deliver()
    tasks.deliver()
    assert len(mailbox) == 1
    assert Client().get(mailbox.link("reset"), follow=True).status_code == 200


def test_signing_up_says_that_its_mail_is_delayed(mailbox, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = "optional"
    settings.ACCOUNT_SIGNUP_FIELDS = ["username*", "email", "password1*", "password2*"]
    mailbox.is_down = True
    passwords = dict.fromkeys(["password1", "password2"], "tensor-board-41")
    fields = {"username": "cy", "email": "cy@example.org", **passwords}
    assert "tried again" in Client().post("/accounts/signup/", fields, follow=True).text
    assert OutgoingMail.objects.get().address == "cy@example.org"
