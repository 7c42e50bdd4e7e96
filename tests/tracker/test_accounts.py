import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from issues.models import User

PASSWORD = "tensor-board-41"


def account(name, password=PASSWORD, again=None):
    return {"username": name, "password": password, "password_again": again or password}


def setup_link():
    output = io.StringIO()
    call_command("setup", stdout=output)
    return next(iter(re.findall(r"/accounts/setup/\S+", output.getvalue())), None)


def test_sign_up_then_out_then_in(visitor):
    assert visitor.browser.post("/accounts/signup/?next=/ask/", account("Lin林")).url == "/ask/"
    assert User.objects.get().role == "member"
    visitor.browser.post("/accounts/logout/")
    assert "Sign out" not in visitor.page("/")
    assert visitor.browser.post("/accounts/login/", {"username": "lin林", "password": "wrong"}).status_code == 200
    assert visitor.browser.post("/accounts/login/", {"username": "lin林", "password": PASSWORD}).url == "/"
    assert "Sign out" in visitor.page("/")


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (account("ANA"), "taken"),
        (account("imported:ana"), "valid username"),
        (account("new", "password"), "too common"),
        (account("new", again="something else"), "differ"),
    ],
)
def test_a_bad_sign_up_says_why(visitor, asker, form, message):
    assert message in visitor.browser.post("/accounts/signup/", form).text
    assert User.objects.count() == 1


@pytest.mark.parametrize("target", ["https://example.org/", "//example.org/", "threads"])
def test_sign_up_redirects_only_within_the_site(visitor, target):
    assert visitor.browser.post(f"/accounts/signup/?next={target}", account("new")).url == "/"


def test_sign_up_can_be_closed(visitor, settings):
    settings.OPEN_SIGNUP = False
    assert visitor.browser.post("/accounts/signup/", account("new")).status_code == 403
    assert "Create an account" not in visitor.page("/accounts/login/")
    assert not User.objects.exists()


def test_guessing_passwords_is_slowed(visitor, settings):
    settings.RATE_LIMITS = {"sign-in": "2/min"}
    tries = [visitor.browser.post("/accounts/login/", {"username": "ana", "password": "x"}) for _ in range(3)]
    assert [response.status_code for response in tries] == [200, 200, 429]


def test_the_setup_link_makes_one_admin(visitor):
    call_command("create_token", "robot", "--role", "admin")
    replaced, link = setup_link(), setup_link()
    visitor.page(replaced, 404)
    assert "taken" in visitor.browser.post(link, account("robot")).text
    assert visitor.browser.post(link, account("root")).url == "/"
    assert User.objects.get(username="root").role == "admin"
    assert Client().post(link, account("second")).status_code == 404
    assert setup_link() is None


def test_create_token_changes_a_role_only_when_asked(visitor):
    for options, role in [([], "member"), (["--role", "maintainer"], "maintainer"), ([], "maintainer")]:
        call_command("create_token", "ci", *options)
        assert User.objects.get().role == role
    assert not User.objects.get().has_usable_password()
    with pytest.raises(CommandError, match="valid username"):
        call_command("create_token", "two words")


def test_forms_need_their_csrf_token(asker):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(asker.user)
    response = strict.post("/ask/", {"text": "question"})
    assert (response.status_code, "expired" in response.text) == (403, True)
