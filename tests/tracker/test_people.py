"""Invitations, tokens and the admins' page of people."""

from issues.models import Invitation, Token
from tests.support.forms import form_fields


def test_a_form_sent_twice_makes_one_token(asker):
    fields = form_fields(asker.page("/accounts/me/"), "form:has([name=read_only])") | {
        "name": "laptop"
    }
    for _time in range(2):
        assert asker.browser.post("/accounts/me/", fields).status_code == 302
    assert Token.objects.filter(name="laptop").count() == 1


def test_a_form_sent_twice_makes_one_invitation(admin):
    fields = form_fields(admin.page("/people/"), "main form[method=post]") | {"role": "maintainer"}
    for _time in range(2):
        assert admin.browser.post("/people/", fields).status_code == 302
    assert Invitation.objects.count() == 1


def test_an_invitation_names_its_role_until_it_is_withdrawn(visitor, admin):
    url = admin.post("invitations/", 201, role="maintainer")["url"]
    assert "Maintainer" in visitor.browser.get(url, follow=True).text
    (invitation,) = admin.get("invitations/")["results"]
    admin.delete(f"invitations/{invitation['id']}/")
    visitor.page(url, 404)


def test_reactivating_revives_no_session_or_token(asker, admin):
    for active in (False, True):
        admin.patch(f"people/{asker.user.pk}/", active=active)
    asker.get("me/", 401)
    asker.page("/inbox/", 302)


def test_a_change_is_confirmed_and_keeps_the_search(asker, admin):
    url = f"/people/{asker.user.pk}/?name=an"
    response = admin.browser.post(url, {"role": "maintainer"}, follow=True)
    assert response.redirect_chain == [("/people/?name=an", 302)]
    assert "ana now has the role Maintainer" in response.text


def test_a_password_link_is_shown_on_the_list_itself(asker, admin):
    response = admin.browser.post(f"/people/{asker.user.pk}/", {"reset": ""}, follow=True)
    assert response.redirect_chain == [("/people/", 302)]
    assert "/accounts/password/reset/key/" in response.text


def test_people_are_found_by_address(asker, admin):
    asker.user.email = "lab@example.org"
    asker.user.save()
    assert f"/people/{asker.user.pk}/" in admin.page("/people/?name=lab@")
