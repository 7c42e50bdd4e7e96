"""Every route, as each kind of person. A new route fails here until it has a row."""

import io
import re
from typing import NamedTuple

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver

from issues.models import Notification, Token, Webhook
from kb.models import Member
from tests.support import logs

OK = "ok"
SIGN_IN = "sign in first"
FORBIDDEN = "forbidden"
NOT_FOUND = "not found"


class Access(NamedTuple):
    """What each kind of person gets from a route."""

    anonymous: str = OK
    outsider: str = OK
    author: str = OK
    maintainer: str = OK
    admin: str = OK


ALL = Access()
SIGNED_IN = Access(anonymous=SIGN_IN)
AUTHOR = SIGNED_IN._replace(outsider=FORBIDDEN)
MAINTAINER = AUTHOR._replace(author=FORBIDDEN)
ADMIN = MAINTAINER._replace(maintainer=FORBIDDEN)
NOBODY = Access(NOT_FOUND, NOT_FOUND, NOT_FOUND, NOT_FOUND, NOT_FOUND)
OWNER_ONLY = NOBODY._replace(anonymous=SIGN_IN, author=OK)

THREAD = "threads/<thread_id>/"
POST = "threads/<thread_id>/posts/<post_id>/"
TEXT = {"text": "words"}
RULE = {"rule": "words"}

PAGES = [
    ("GET POST", "", ALL, TEXT),
    ("GET POST", "ask/", ALL, TEXT),
    ("POST", "masks/", ALL, TEXT),
    ("POST", "similar/", ALL, {"text": logs.DISK_FULL}),
    ("GET", "search/", ALL, {"q": "archive"}),
    ("GET", "threads/", ALL, {}),
    ("GET", "insights/", ALL, {}),
    ("GET", "failures/", ALL, {}),
    ("GET", "failures/<pk>/", ALL, {}),
    ("POST", "failures/<pk>/", MAINTAINER, {"describe": "", "title": "new"}),
    ("GET POST", "failures/<pk>/known-issue/", MAINTAINER, {}),
    ("GET POST", THREAD, ALL, TEXT),
    ("GET", THREAD + "wait/", ALL, {}),
    ("GET", THREAD + "references/<number>/", NOBODY, {}),  # The thread was not imported.
    ("POST", THREAD + "subscribe/", SIGNED_IN, {"watching": "on"}),
    ("POST", THREAD + "read/", SIGNED_IN, {}),
    ("POST", THREAD + "opinion/", SIGNED_IN, {"target": "<other>", "kind": "linked"}),
    ("POST", THREAD + "reopen/", AUTHOR, {}),
    ("POST", THREAD + "retry/", AUTHOR, {}),
    ("POST", THREAD + "fix/", AUTHOR, {"post": "<post_id>"}),
    ("POST", THREAD + "mark/", AUTHOR, {"post": "<post_id>", "line": 1}),
    ("GET POST", THREAD + "correct/", AUTHOR, {"reset": ""}),
    ("GET POST", THREAD + "edit/", AUTHOR, {}),
    ("POST", THREAD + "confirm-release/", AUTHOR, {}),
    ("POST", THREAD + "take/", MAINTAINER, {}),
    ("POST", THREAD + "hide/", MAINTAINER, {}),
    ("POST", THREAD + "purge/", ADMIN, {"secret": "nightly"}),
    ("POST", THREAD + "delete/", ADMIN, {"sure": "on"}),
    ("GET", POST + "raw/", ALL, {}),
    ("POST", POST + "accept/", AUTHOR, {}),
    ("GET POST", POST + "edit/", AUTHOR, TEXT | {"version": 1}),
    ("POST", POST + "split/", AUTHOR, {}),
    ("POST", POST + "hide/", MAINTAINER, {}),
    ("POST", "attachments/", SIGNED_IN, {}),
    ("GET", "attachments/<pk>/", ALL, {}),
    ("POST", "attachments/<pk>/remove/", AUTHOR, {}),
    ("GET", "logs/<key>/", ALL, {}),
    ("GET", "logs/<key>/compare/", ALL, {"with": "<other>"}),
    ("GET POST", "triage/", MAINTAINER, {"threads": "<other>", "priority": "high"}),
    ("POST", "triage/release/", MAINTAINER, {"version": "2.0"}),
    ("GET POST", "triage/fixes/", MAINTAINER, {"thread": "<other>", "no_fix": "on"}),
    ("GET", "known-issues/", ALL, {}),
    ("GET", "known-issues/<pk>/", ALL, {}),
    ("GET POST", "known-issues/new/", MAINTAINER, {}),
    ("GET POST", "known-issues/<pk>/edit/", MAINTAINER, {}),
    ("GET POST", "inbox/", SIGNED_IN, {}),
    ("GET POST", "people/", ADMIN, {"role": "member"}),
    ("GET POST", "webhooks/", ADMIN, {}),
    ("GET POST", "webhooks/<pk>/", ADMIN, {"active": "off"}),
    ("GET", "api/docs/", ALL, {}),
    ("POST", "people/<pk>/", ADMIN, {"role": "member"}),
    ("GET POST", "accounts/me/", SIGNED_IN, {}),
    ("POST", "accounts/tokens/<pk>/revoke/", OWNER_ONLY, {}),
]
OPEN_ON_A_PRIVATE_SITE = [
    ("GET", "healthz", ALL, {}),
    ("POST", "preferences/", ALL, {}),
    ("GET POST", "unsubscribe/<key>/", NOBODY, {}),
    ("GET", "accounts/setup/<secret>/", NOBODY, {}),
    ("GET", "accounts/invitation/<secret>/", NOBODY, {}),
    ("GET", "api/v1/", NOBODY, {}),
]
API = [
    ("GET", "schema/", ALL, {}),
    ("GET", "search/", ALL, {"q": "archive"}),
    ("GET", "insights/", ALL, {}),
    ("GET", "failures/", ALL, {}),
    ("GET", "failures/<pk>/", ALL, {}),
    ("PATCH", "failures/<pk>/", MAINTAINER, {"title": "new"}),
    ("POST", "failures/<pk>/merge/", MAINTAINER, {"failure": "<other_failure>"}),
    ("POST", "failures/<pk>/split/", MAINTAINER, {"threads": ["<thread_id>"]}),
    ("POST", "runs/", SIGNED_IN, {"text": logs.DISK_FULL}),
    ("POST", "analyze/", ALL, TEXT),
    ("POST", "match/", ALL, {"text": logs.DISK_FULL, "status": "any"}),
    ("POST", "masks/", ALL, TEXT),
    ("GET", "threads/", ALL, {}),
    ("POST", "threads/", SIGNED_IN, TEXT),
    ("POST", "threads/bulk/", MAINTAINER, {"threads": ["<other>"]}),
    ("POST", "occurrences/", SIGNED_IN, {"text": logs.DISK_FULL}),
    ("GET", THREAD + "occurrences/", ALL, {}),
    ("GET", "metrics/", MAINTAINER, {}),
    ("POST", "releases/", MAINTAINER, {"version": "2.0"}),
    ("GET", THREAD, ALL, {}),
    ("PATCH", THREAD, AUTHOR, {"title": "new"}),
    ("DELETE", THREAD, ADMIN, {}),
    ("GET", THREAD + "events/", ALL, {}),
    ("GET", THREAD + "links/", ALL, {}),
    ("POST", THREAD + "links/", SIGNED_IN, {"thread": "<other>"}),
    ("GET", THREAD + "analysis/", ALL, {}),
    ("PATCH", THREAD + "analysis/", AUTHOR, {"category": "input"}),
    ("GET PATCH", THREAD + "subscription/", SIGNED_IN, {}),
    ("GET", THREAD + "fix/", ALL, {}),
    ("POST", THREAD + "fix/", AUTHOR, {"post": "<post_id>"}),
    ("POST", THREAD + "accept/", AUTHOR, {"post": "<post_id>"}),
    ("POST", THREAD + "reopen/", AUTHOR, {}),
    ("POST", THREAD + "retry/", AUTHOR, {}),
    ("POST", THREAD + "hide/", MAINTAINER, {}),
    ("POST", THREAD + "purge/", ADMIN, {"secret": "nightly"}),
    ("GET", THREAD + "posts/", ALL, {}),
    ("POST", THREAD + "posts/", SIGNED_IN, TEXT),
    ("GET", POST, ALL, {}),
    ("PATCH", POST, AUTHOR, TEXT),
    ("GET", POST + "history/", AUTHOR, {}),
    ("POST", POST + "split/", AUTHOR, {}),
    ("POST", POST + "hide/", MAINTAINER, {}),
    ("POST", "attachments/", SIGNED_IN, None),
    ("GET", "attachments/<pk>/", ALL, {}),
    ("DELETE", "attachments/<pk>/", AUTHOR, {}),
    ("GET", "attachments/<pk>/content/", ALL, {}),
    ("GET", "notices/", SIGNED_IN, {}),
    ("POST", "notices/read/", SIGNED_IN, {}),
    ("GET", "me/", SIGNED_IN, {}),
    ("GET", "people/", ADMIN, {}),
    ("PATCH", "people/<pk>/", ADMIN, {}),
    ("POST", "invitations/", ADMIN, {}),
    ("GET", "known-issues/", ALL, {}),
    ("POST", "known-issues/", MAINTAINER, RULE | {"title": "t", "fix": "f"}),
    ("POST", "known-issues/preview/", MAINTAINER, RULE),
    ("GET", "known-issues/<pk>/", ALL, {}),
    ("PATCH", "known-issues/<pk>/", MAINTAINER, {}),
    ("GET", "known-issues/<pk>/history/", ALL, {}),
    ("GET", "known-issues/<pk>/hits/", ALL, {}),
]
TABLE = [
    *PAGES,
    *OPEN_ON_A_PRIVATE_SITE,
    *((methods, f"api/v1/{route}", *rest) for methods, route, *rest in API),
]


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(pattern.pattern))
        if not isinstance(pattern, URLResolver):
            yield route, getattr(pattern.callback, "view_class", None)
        elif getattr(pattern.urlconf_name, "__name__", "") != "allauth.urls":
            yield from routes(pattern.url_patterns, route)


def test_the_table_holds_every_route_and_every_api_method():
    listed = {(method, route) for methods, route, *_rest in TABLE for method in methods.split()}
    served = dict(routes(get_resolver().url_patterns))
    assert {route for _method, route in listed} == set(served)
    methods = {
        (m, route)
        for route, view in served.items()
        for m in ("GET", "POST", "PUT", "PATCH", "DELETE")
        if hasattr(view, m.lower())
    }
    assert methods - listed == set()


def outcome(response):
    status = response.status_code
    if status == 401 or response.get("Location", "").startswith("/accounts/login/"):
        return SIGN_IN
    if status < 400:
        return OK
    return {403: FORBIDDEN, 404: NOT_FOUND}.get(status, f"HTTP {status}")


def expectation(row, case):
    _methods, route, expected, _body = row
    if case == "private site" and row not in OPEN_ON_A_PRIVATE_SITE:
        return expected._replace(anonymous=SIGN_IN)
    if case == "private thread" and re.search("<thread_id>|attachments/<|logs/<", route):
        anonymous = SIGN_IN if expected.anonymous == SIGN_IN else NOT_FOUND
        return expected._replace(anonymous=anonymous, outsider=NOT_FOUND)
    return expected


@pytest.mark.parametrize("case", ["public", "private thread", "private site"])
def test_who_may_do_what(visitor, helper, asker, maintainer, admin, worker, settings, case):
    file = asker.upload(logs.DISK_FULL)["id"]
    thread = asker.resolve(
        logs.DISK_FULL, title="classified", private=case == "private thread", attachments=[file]
    )
    other = maintainer.edit(helper.ask(logs.missing_module()), status="fix-pending", fixed_in="2.0")
    values = {
        "thread_id": thread["id"],
        "post_id": asker.reply(thread, "Hi @bo")["id"],
        "other": other["id"],
    }
    values |= {"key": f"a{file}", "secret": "wrong", "number": 1}
    primary_keys = {
        "attachments": file,
        "known-issues": maintainer.post("known-issues/", 201, title="t", fix="f", **RULE)["id"],
        "webhooks": Webhook.objects.create(kind="slack", topics=[]).pk,
        "people": helper.user.pk,
        "tokens": Token.objects.get(user=asker.user).pk,
    }
    helper.ask(logs.DISK_FULL)
    worker.run()
    primary_keys["failures"] = Member.objects.get(thread=thread["id"]).failure_id
    values["other_failure"] = Member.objects.get(thread=other["id"]).failure_id
    assert Notification.objects.exists()
    settings.PRIVATE_SITE = case == "private site"

    def filled(value):
        if isinstance(value, list):
            return [filled(item) for item in value]
        value = re.sub(
            r"([\w-]+)/<pk>", lambda found: f"{found[1]}/{primary_keys[found[1]]}", str(value)
        )
        return re.sub(r"<(\w+)>", lambda found: str(values[found[1]]), value)

    def attempt(person, method, route, body):
        data = (
            {"file": io.BytesIO(b"text")}
            if body is None
            else {key: filled(value) for key, value in body.items()}
        )
        is_api = route.startswith("api/v1/")
        options = (
            {"content_type": "application/json"}
            if is_api and method != "GET" and body is not None
            else {}
        )
        with transaction.atomic():
            response = getattr(person.api if is_api else person.browser, method.lower())(
                f"/{filled(route)}", data, **options
            )
            transaction.set_rollback(True)
        if case == "private thread" and person in (visitor, helper):
            assert b"classified" not in response.getvalue(), route
        return outcome(response)

    people = (visitor, helper, asker, maintainer, admin)  # In the order of Access's fields.
    actual = {}
    expected = {}
    for row in TABLE:
        methods, route, _access, body = row
        for method in methods.split():
            outcomes = [attempt(person, method, route, body) for person in people]
            actual[method, route] = Access(*outcomes)
            expected[method, route] = expectation(row, case)
    assert actual == expected
