"""E-mail through a server that wants TLS and a password."""

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from allauth.account.models import EmailAddress

from issues.models import Notification
from kb import tasks
from kb.site import environment
from tests.support.certificates import Certificates
from tests.support.services import free_port
from tests.tracker.test_mail import Mailbox

pytestmark = pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")


def check_password(server, session, envelope, mechanism, given):
    is_right = (given.login, given.password) == (b"kb@example.org", b"p@ss/word")
    return AuthResult(success=is_right, handled=False)


@pytest.fixture(params=["smtp+tls", "smtp+ssl"])
def mailbox(request, asker, settings, monkeypatch, tmp_path):
    certificates = Certificates(tmp_path)
    context = certificates.server_context()
    security = {"tls_context": context, "require_starttls": True}
    if request.param == "smtp+ssl":
        security = {"ssl_context": context, "auth_require_tls": False}
    mailbox = Mailbox()
    server = Controller(
        mailbox,
        "127.0.0.1",
        free_port(),
        auth_required=True,
        authenticator=check_password,
        **security,
    )
    address = f"{request.param}://kb%40example.org:p%40ss%2Fword@127.0.0.1:{server.port}"
    monkeypatch.setenv("DEJALOG_EMAIL_URL", address)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates.authority))
    settings.SITE_URL = "http://testserver"
    settings.SENDS_MAIL = True
    for name, value in environment.mail(settings.SITE_URL).items():
        setattr(settings, name, value)
    EmailAddress.objects.create(user=asker.user, email="a@example.org", primary=True, verified=True)
    server.start()
    yield mailbox
    server.stop()


def test_a_release_asks_for_a_retest(asker, maintainer, mailbox):
    maintainer.edit(asker.ask("question"), status="fix-pending", fixed_in="2.1")
    maintainer.post("releases/", version="2.1")
    tasks.deliver()
    assert "2.1 is released" in mailbox[-1].get_content()


def test_a_duplicate_names_its_master(asker, helper, maintainer, mailbox):
    master = helper.ask("earlier")
    maintainer.edit(asker.ask("question"), duplicate_of=master["id"])
    tasks.deliver()
    (message,) = mailbox
    assert f"duplicate of #{master['id']}" in message.get_content()


@pytest.mark.parametrize("fault", ["password", "certificate"])
def test_a_message_waits_out_a_wrong(asker, helper, mailbox, settings, monkeypatch, fault):
    if fault == "password":
        settings.EMAIL_HOST_PASSWORD = "wrong"
    else:
        monkeypatch.delenv("SSL_CERT_FILE")
    helper.reply(asker.ask("question"), "Words")
    tasks.deliver()
    assert (mailbox, Notification.objects.exclude(mail_at=None).count()) == ([], 1)
