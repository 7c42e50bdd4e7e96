import io
import re
from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from issues.models import Invitation, Token, User
from kb.site import environment
from tests.support.people import Person
from tests.support.stand_in import stand_in

PASSWORD = "tensor-board-41"


def account(name, password=PASSWORD, again=None):
    return {"username": name, "password1": password, "password2": again or password}


def sign_in(name, password=PASSWORD):
    return Client().post("/accounts/login/", {"login": name, "password": password})


def shown_once(response):
    page = response.client.get(response.url).text
    return re.search(r'class="secret">([^<]+)<', page)[1]


def setup_link():
    output = io.StringIO()
    call_command("setup", stdout=output)
    return next(iter(re.findall(r"/accounts/setup/\S+", output.getvalue())), None)


def test_sign_up_then_out_then_in(visitor):
    assert visitor.browser.post("/accounts/signup/?next=/ask/", account("Lin林")).url == "/ask/"
    assert User.objects.get().role == "member"
    visitor.browser.post("/accounts/logout/")
    assert "Sign out" not in visitor.page("/")
    assert sign_in("lin林", "wrong").status_code == 200
    assert sign_in("lin林").url == "/"


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (account("ANA"), "already exists"),
        (account("imported:ana"), "valid username"),
        (account("new", "password"), "too common"),
        (account("new", again="something else"), "same password"),
    ],
)
def test_a_bad_sign_up_is_explained(visitor, asker, form, message):
    assert message in visitor.browser.post("/accounts/signup/", form).text
    assert User.objects.count() == 1


@pytest.mark.parametrize("target", ["https://example.org/", "//example.org/"])
def test_redirects_stay_within_the_site(visitor, target):
    assert visitor.browser.post("/preferences/", {"next": target}).url == "/"
    assert visitor.browser.post(f"/accounts/signup/?next={target}", account("new")).url == "/"


def test_an_invitation_lets_one_person_in_with_its_role(visitor, admin, settings):
    settings.OPEN_SIGNUP = False
    assert "by invitation" in visitor.browser.post("/accounts/signup/", account("new")).text
    assert "Create an account" not in visitor.page("/accounts/login/")
    link = admin.post("invitations/", 201, role="maintainer")["url"]
    latecomer = Client()
    visitor.browser.get(link)
    latecomer.get(link)
    assert visitor.browser.post("/accounts/signup/", account("new")).url == "/"
    assert "by invitation" in latecomer.post("/accounts/signup/", account("late")).text
    assert dict(User.objects.values_list("username", "role")) == {
        "root": "admin",
        "new": "maintainer",
    }


def test_an_expired_invitation_is_not_found(admin):
    link = shown_once(admin.browser.post("/people/", {"role": "member"}))
    Invitation.objects.update(expires_at=timezone.now())
    assert Client().get(link).status_code == 404


def test_guessing_passwords_is_slowed(visitor, settings):
    visitor.browser.post("/accounts/signup/", account("ana"))
    settings.ACCOUNT_RATE_LIMITS = {}
    assert not any("Too many" in sign_in("ana", "guess").text for _try in range(5))
    assert "Too many" in sign_in("ana").text


def test_the_setup_link_makes_one_admin(visitor):
    call_command("create_token", "robot", "--role", "admin")
    replaced = setup_link()
    link = setup_link()
    visitor.page(replaced, 404)
    visitor.page(link, 302)
    assert "already exists" in visitor.browser.post("/accounts/signup/", account("robot")).text
    assert visitor.browser.post("/accounts/signup/", account("root")).url == "/"
    assert User.objects.get(username="root").role == "admin"
    assert Client().get(link).status_code == 404
    assert setup_link() is None


def test_an_admin_resets_a_password_without_mail(visitor, asker, admin):
    assert "ask an admin" in visitor.page("/accounts/password/reset/")
    link = shown_once(admin.browser.post(f"/people/{asker.user.pk}/", {"reset": ""}))
    visitor.browser.post(visitor.browser.get(link).url, account("ana"))
    assert sign_in("ana").url == "/"
    assert "Bad Token" in Client().get(link, follow=True).text


def test_an_admin_changes_a_role(asker, admin):
    admin.browser.post(f"/people/{asker.user.pk}/", {"role": "maintainer"})
    assert asker.get("me/")["role"] == "maintainer"


def test_a_deactivated_person_is_signed_out_everywhere(asker, admin):
    assert admin.patch(f"people/{asker.user.pk}/", active=False)["active"] is False
    asker.get("me/", 401)
    assert "Sign out" not in asker.page("/")


def test_the_only_admin_cannot_step_down(admin):
    for change in ({"role": "member"}, {"active": False}):
        assert "only admin" in admin.patch(f"people/{admin.user.pk}/", 409, **change)["detail"]


def test_tokens_are_made_limited_and_revoked_on_the_account_page(asker):
    assert "3650" in asker.browser.post("/accounts/me/", {"days": 0}).text
    secret = shown_once(
        asker.browser.post("/accounts/me/", {"name": "nightly", "days": 7, "read_only": "on"})
    )
    assert secret not in asker.page("/accounts/me/")
    script = Person()
    token = Token.objects.get(name="nightly")
    script.api = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.post("match/", text="words")["matches"] == []
    assert "read-only" in script.post("threads/", 403, text="words")["detail"]
    assert abs(token.expires_at - timezone.now() - timedelta(days=7)) < timedelta(hours=1)
    Token.objects.filter(pk=token.pk).update(expires_at=timezone.now())
    assert "expired" in script.get("threads/", 401)["detail"]
    asker.browser.post(f"/accounts/tokens/{token.pk}/revoke/")
    assert "not valid" in script.get("threads/", 401)["detail"]


@pytest.fixture
def single_sign_on(visitor, settings, monkeypatch):
    def answer(call):
        return {
            "/.well-known/openid-configuration": {
                "issuer": provider.url,
                **{
                    f"{name}_endpoint": f"{provider.url}/{name}"
                    for name in ("authorization", "token", "userinfo")
                },
            },
            "/token": {"access_token": "granted", "token_type": "Bearer"},
            "/userinfo": {"sub": "4711", "preferred_username": "ana"},
        }[call.path]

    def go_through(browser):
        asked = parse_qs(urlsplit(browser.post("/accounts/oidc/sso/login/").url).query)
        assert asked["code_challenge_method"] == ["S256"]
        return browser.get(
            asked["redirect_uri"][0], {"code": "ok", "state": asked["state"][0]}, follow=True
        )

    with stand_in(answer) as provider:
        for name, value in {
            "URL": f"{provider.url}/",  # As some issuers write it.
            "CLIENT_ID": "kb",
            "SECRET": "s",
            "NAME": "Works",
        }.items():
            monkeypatch.setenv(f"DEJALOG_OIDC_{name}", value)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        settings.SOCIALACCOUNT_PROVIDERS = environment.identity_providers()
        yield go_through


def test_openid_connect_follows_the_sign_up_rule_and_takes_over_no_account(
    asker, settings, single_sign_on
):
    assert "Continue with Works" in Client().get("/accounts/login/").text
    settings.OPEN_SIGNUP = False
    assert "by invitation" in single_sign_on(Client()).text
    settings.OIDC_SIGNUP = True
    assert "Sign out" in single_sign_on(Client()).text
    assert "Sign out" in single_sign_on(Client()).text
    (newcomer,) = User.objects.exclude(pk=asker.user.pk)
    assert newcomer.socialaccount_set.get().uid == "4711"
    assert newcomer.role == "member"


def test_create_token_changes_a_role_only_when_asked(visitor):
    for options, role in [
        ([], "member"),
        (["--role", "maintainer"], "maintainer"),
        ([], "maintainer"),
    ]:
        call_command("create_token", "ci", *options)
        assert User.objects.get().role == role
    assert not User.objects.get().has_usable_password()


def test_create_token_refuses_a_bad_username(visitor):
    with pytest.raises(CommandError, match="valid username"):
        call_command("create_token", "two words")


def test_forms_need_their_csrf_token(asker):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(asker.user)
    response = strict.post("/ask/", {"text": "question"})
    assert response.status_code == 403
    assert "expired" in response.text


def test_a_sign_in_service_that_is_down_is_named(visitor, settings, monkeypatch):
    with stand_in(lambda call: {}) as provider:
        closed = provider.url
    for name, value in {"URL": closed, "CLIENT_ID": "kb", "SECRET": "s"}.items():
        monkeypatch.setenv(f"DEJALOG_OIDC_{name}", value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    settings.SOCIALACCOUNT_PROVIDERS = environment.identity_providers()
    response = visitor.browser.post("/accounts/oidc/sso/login/")
    assert (response.status_code, "sign-in service" in response.text) == (502, True)
