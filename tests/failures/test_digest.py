import json
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.utils import timezone

from issues.models import Delivery, Thread, Topic, Webhook
from issues.notifications.messages import message_for
from kb import tasks
from tests.support import logs
from tests.support.services import free_port


@pytest.fixture
def last_week(asker, worker, settings):
    settings.SENDS_MAIL = True
    settings.SITE_URL = "https://kb.example.org"
    asker.ask(logs.DISK_FULL)
    asker.ask(logs.missing_module("classified"), private=True)
    worker.run()
    Thread.objects.update(created_at=timezone.now() - timedelta(weeks=1))


def subscribe(person, choice="on"):
    address = f"{person.user.username}@example.org"
    EmailAddress.objects.get_or_create(user=person.user, email=address, primary=True, verified=True)
    person.browser.post("/preferences/", {"digest": choice})


def test_a_digest_is_mailed_once_to_those_who_asked(helper, maintainer, last_week, mailoutbox):
    subscribe(helper)
    subscribe(maintainer, "off")
    tasks.tidy()
    tasks.tidy()
    (mail,) = mailoutbox
    assert mail.to == ["bo@example.org"]
    assert "No space left on device" in mail.body


def test_a_digest_holds_what_its_reader_may_see(helper, maintainer, last_week, mailoutbox):
    subscribe(helper)
    subscribe(maintainer)
    tasks.tidy()
    assert {mail.to[0]: "classified" in mail.body for mail in mailoutbox} == {
        "bo@example.org": False,
        "mei@example.org": True,
    }


def test_a_digest_that_could_not_be_mailed_is_tried_again(helper, last_week, mailoutbox, settings):
    subscribe(helper)
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST = "127.0.0.1"
    settings.EMAIL_PORT = free_port()
    tasks.tidy()
    settings.EMAIL_BACKEND = working
    tasks.tidy()
    assert len(mailoutbox) == 1


def test_a_chat_gets_one_digest_of_public_threads(last_week):
    Webhook.objects.create(kind="slack", topics=[Topic.DIGEST], language="en")
    Webhook.objects.create(kind="slack", topics=[Topic.OPENED], language="en")
    tasks.tidy()
    tasks.tidy()
    text = json.loads(message_for(Delivery.objects.get(), timezone.now()).body)["text"]
    assert "No space left on device" in text
    assert "https://kb.example.org/insights/?since=" in text
    assert "classified" not in text


def test_a_quiet_week_sends_nothing(helper, settings, mailoutbox):
    settings.SENDS_MAIL = True
    subscribe(helper)
    Webhook.objects.create(kind="slack", topics=[Topic.DIGEST], language="en")
    tasks.tidy()
    assert (mailoutbox, Delivery.objects.count()) == ([], 0)
