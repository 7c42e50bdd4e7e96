"""Every route, as each kind of person. A new route fails here until it has a row."""

import io
import re
from typing import NamedTuple

import pytest
from django.db import transaction
from django.urls import URLResolver, get_resolver

from issues.models import Notification, Token, User, Webhook
from kb.models import Connection, Member, SourceReply
from tests.support import logs
from tests.support.people import Person
from tests.support.spaces import add_space
from tests.support.terminal import PIXEL

OK = "ok"
SIGN_IN = "sign in first"
FORBIDDEN = "forbidden"
NOT_FOUND = "not found"


class Access(NamedTuple):
    """What each kind of person gets from a route."""

    anonymous: str = OK
    outsider: str = OK
    member: str = OK  # Of the thread's space.
    other_maintainer: str = OK  # Of another space.
    author: str = OK
    space_maintainer: str = OK
    maintainer: str = OK
    admin: str = OK


ALL = Access()
SIGNED_IN = Access(anonymous=SIGN_IN)
MEMBER = SIGNED_IN._replace(outsider=FORBIDDEN, other_maintainer=FORBIDDEN)
AUTHOR = MEMBER._replace(member=FORBIDDEN)
MAINTAINER = AUTHOR._replace(author=FORBIDDEN)
ANY_MAINTAINER = MAINTAINER._replace(other_maintainer=OK)
SITE_MAINTAINER = MAINTAINER._replace(space_maintainer=FORBIDDEN)
ADMIN = SITE_MAINTAINER._replace(maintainer=FORBIDDEN)
NOBODY = Access(*[NOT_FOUND] * len(Access._fields))
OWNER_ONLY = NOBODY._replace(anonymous=SIGN_IN, author=OK)

THREAD = "threads/<thread_id>/"
POST = "threads/<thread_id>/posts/<post_id>/"
TEXT = {"text": "words"}
SPACE = "spaces/<slug>/"
RULE = {"rule": "words"}
RELEASE = {"version": "2.0", "space": "<other_space>"}
NEW_SPACE = {"slug": "new", "name": "New"}

PAGES = [
    ("GET POST", "", ALL, TEXT),
    ("GET POST", "ask/", ALL, TEXT),
    ("POST", "masks/", ALL, TEXT),
    ("POST", "preview/", ALL, TEXT),
    ("POST", "similar/", ALL, {"text": logs.DISK_FULL}),
    ("GET", "search/", ALL, {"q": "archive"}),
    ("GET", "threads/", ALL, {}),
    ("GET", "insights/", ALL, {}),
    ("GET", "failures/", ALL, {}),
    ("GET", "failures/<pk>/", ALL, {}),
    ("POST", "failures/<pk>/", MAINTAINER, {"describe": "", "title": "new"}),
    ("GET POST", "failures/<pk>/known-issue/", ANY_MAINTAINER, {}),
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
    ("GET POST", THREAD + "fields/<field>/", AUTHOR, {}),
    ("POST", THREAD + "confirm-release/", AUTHOR, {}),
    ("POST", THREAD + "take/", MAINTAINER, {}),
    ("POST", THREAD + "hide/", MAINTAINER, {}),
    ("POST", THREAD + "purge/", ADMIN, {"secret": "nightly"}),
    ("POST", THREAD + "delete/", ADMIN, {"sure": "on"}),
    ("GET", POST + "raw/", ALL, {}),
    ("GET", POST + "onward/", ALL, {}),
    ("POST", POST + "accept/", AUTHOR, {}),
    ("GET POST", POST + "edit/", AUTHOR, TEXT | {"version": 1}),
    ("POST", POST + "split/", AUTHOR, {}),
    ("POST", POST + "hide/", MAINTAINER, {}),
    ("POST", "attachments/", SIGNED_IN, {}),
    ("GET", "attachments/<pk>/", ALL, {}),
    ("POST", "attachments/<pk>/remove/", AUTHOR, {}),
    ("GET POST", "attachments/<pk>/text/", AUTHOR, TEXT),
    ("GET", "logs/<key>/", ALL, {}),
    ("GET", "logs/<key>/compare/", ALL, {"with": "<other>"}),
    ("GET", "triage/", ANY_MAINTAINER, {}),
    ("POST", "triage/", MAINTAINER, {"threads": "<other>", "priority": "high"}),
    ("POST", "triage/release/", MAINTAINER, RELEASE),
    ("GET POST", "triage/<thread_id>/", MAINTAINER, TEXT),
    ("GET", "triage/fixes/", ANY_MAINTAINER, {}),
    ("POST", "triage/fixes/", MAINTAINER, {"thread": "<other>", "no_fix": "on"}),
    ("GET", "names/", SIGNED_IN, {}),
    ("GET", "spaces/", ALL, {}),
    ("POST", "spaces/", ADMIN, NEW_SPACE),
    ("GET", SPACE, ALL, {}),
    ("POST", SPACE + "watch/", SIGNED_IN, {"watching": "on"}),
    ("GET POST", SPACE + "settings/", MAINTAINER, {"remove_member": "cy"}),
    ("GET POST", "people/imported/", ADMIN, {}),
    ("POST", "invitations/<pk>/withdraw/", ADMIN, {}),
    ("GET", "known-issues/", ALL, {}),
    ("GET", "known-issues/<pk>/", ALL, {}),
    ("GET POST", "known-issues/new/", ANY_MAINTAINER, {}),
    ("GET POST", "known-issues/<pk>/edit/", MAINTAINER, {}),
    ("GET POST", "inbox/", SIGNED_IN, {}),
    ("GET POST", "people/", ADMIN, {"role": "member"}),
    ("GET POST", "webhooks/", ADMIN, {}),
    ("GET POST", "webhooks/<pk>/", ADMIN, {"active": "off"}),
    ("GET POST", "sources/", ADMIN, {}),
    ("GET POST", "sources/<pk>/", ADMIN, {"active": "off"}),
    ("GET", "triage/replies/", ANY_MAINTAINER, {}),
    ("POST", "triage/replies/", MAINTAINER, {"thread": "<other>"}),
    ("GET", "api/docs/", ALL, {}),
    ("POST", "people/<pk>/", ADMIN, {"role": "member"}),
    ("GET POST", "accounts/me/", SIGNED_IN, {}),
    ("POST", "accounts/tokens/<pk>/revoke/", OWNER_ONLY, {}),
]
OPEN_ON_A_PRIVATE_SITE = [
    ("GET", "healthz", ALL, {}),
    ("GET", "client/dejalog.pyz", ALL, {}),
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
    ("POST", "failures/<pk>/split/", MAINTAINER, {"threads": ["<repeat>"]}),
    ("POST", "runs/", SIGNED_IN, {"text": logs.DISK_FULL}),
    ("POST", "analyze/", ALL, TEXT),
    ("POST", "match/", ALL, {"text": logs.DISK_FULL, "status": "any"}),
    ("POST", "masks/", ALL, TEXT),
    ("GET", "threads/", ALL, {}),
    ("POST", "threads/", SIGNED_IN, TEXT),
    ("POST", "threads/bulk/", MAINTAINER, {"threads": ["<other>"]}),
    ("POST", "occurrences/", SIGNED_IN, {"text": logs.DISK_FULL}),
    ("GET", THREAD + "occurrences/", ALL, {}),
    ("GET", "metrics/", SITE_MAINTAINER, {}),
    ("POST", "releases/", MAINTAINER, RELEASE),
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
    ("PATCH", "attachments/<pk>/", AUTHOR, {"recognized_text": "words"}),
    ("GET", "attachments/<pk>/content/", ALL, {}),
    ("GET", "notices/", SIGNED_IN, {}),
    ("POST", "notices/read/", SIGNED_IN, {}),
    ("GET", "me/", SIGNED_IN, {}),
    ("GET", "people/", ADMIN, {}),
    ("PATCH", "people/<pk>/", ADMIN, {}),
    ("GET POST", "invitations/", ADMIN, {}),
    ("DELETE", "invitations/<pk>/", ADMIN, {}),
    ("GET", "imported-people/", ADMIN, {}),
    ("POST", "imported-people/<pk>/link/", ADMIN, {"account": "bo"}),
    ("GET", THREAD + "shares/", AUTHOR, {}),
    ("GET", "spaces/", ALL, {}),
    ("POST", "spaces/", ADMIN, NEW_SPACE),
    ("GET", SPACE, ALL, {}),
    ("PATCH", SPACE, MAINTAINER, {"name": "New"}),
    ("GET", SPACE + "members/", MEMBER, {}),
    ("PUT DELETE", SPACE + "members/<name>/", MAINTAINER, {}),
    ("GET", SPACE + "labels/", ALL, {}),
    ("PUT DELETE", SPACE + "labels/<name>/", MAINTAINER, {}),
    ("GET PUT", SPACE + "subscription/", SIGNED_IN, {"watching": "true"}),
    ("GET", "known-issues/", ALL, {}),
    ("POST", "known-issues/", ANY_MAINTAINER, RULE | {"title": "t", "fix": "f"}),
    ("POST", "known-issues/preview/", ANY_MAINTAINER, RULE),
    ("GET", "known-issues/<pk>/", ALL, {}),
    ("PATCH", "known-issues/<pk>/", MAINTAINER, {}),
    ("GET", "known-issues/<pk>/history/", ALL, {}),
    ("GET", "known-issues/<pk>/hits/", ALL, {}),
]
TABLE = [
    *PAGES,
    *OPEN_ON_A_PRIVATE_SITE,
    ("POST", "mcp", ALL, {"jsonrpc": "2.0", "id": 1, "method": "ping"}),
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


def strangers(case):
    """Return the kinds of people from whom the thread is kept."""
    outside = ["anonymous", "outsider", "other_maintainer"]
    return {"private thread": [*outside, "member"], "private space": outside}.get(case, [])


def expectation(row, case):
    _methods, route, expected, _body = row
    if case == "private site" and row not in OPEN_ON_A_PRIVATE_SITE:
        return expected._replace(anonymous=SIGN_IN)
    secret = "<thread_id>|attachments/<|logs/<"
    if case == "private space":
        secret += "|<slug>|known-issues/<"
    if not re.search(secret, route):
        return expected
    kept_from = [kind for kind in strangers(case) if getattr(expected, kind) != SIGN_IN]
    return expected._replace(**dict.fromkeys(kept_from, NOT_FOUND))


@pytest.mark.parametrize("case", ["public", "private thread", "private space", "private site"])
def test_who_may_do_what(visitor, helper, asker, maintainer, admin, worker, settings, case):
    member, lead, rival = (Person(name) for name in ("cy", "dee", "eli"))
    people = Access(visitor, helper, member, rival, asker, lead, maintainer, admin)
    Person("fay")
    is_private = case == "private space"
    add_space(admin, "acme", private=is_private, members=[asker, member], maintainers=[lead])
    add_space(admin, "tools", maintainers=[lead])
    add_space(admin, "rival", maintainers=[rival])
    file = asker.upload(logs.DISK_FULL)["id"]
    picture = asker.upload(PIXEL, "shot.png")["id"]
    thread = asker.resolve(
        logs.DISK_FULL,
        title="classified",
        space="acme",
        private=case == "private thread",
        attachments=[file, picture],
    )
    other = helper.ask(logs.missing_module(), space="tools")
    maintainer.edit(other, status="fix-pending", fixed_in="2.0")
    values = {
        "thread_id": thread["id"],
        "post_id": asker.reply(thread, "Hi @bo")["id"],
        "other": other["id"],
        "slug": "acme",
        "other_space": "tools",
        "name": "fay",
        "field": "labels",
    }
    values |= {"key": f"a{file}", "secret": "wrong", "number": 1}
    primary_keys = {
        "attachments": picture,
        "known-issues": lead.post("known-issues/", 201, title="t", fix="f", space="acme", **RULE)[
            "id"
        ],
        "invitations": 1,
        "imported-people": User.objects.create(username="x", imported_name="Gus").pk,
        "webhooks": Webhook.objects.create(kind="slack", topics=[]).pk,
        "people": helper.user.pk,
        "tokens": Token.objects.get(user=asker.user).pk,
    }
    connection = Connection.objects.create(space_id=1, is_active=False)
    SourceReply.objects.create(thread_id=other["id"], connection=connection, state="draft")
    primary_keys["sources"] = connection.pk
    repeat, _another = (helper.ask(logs.DISK_FULL, space="tools") for _ in range(2))
    values["repeat"] = repeat["id"]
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

    def attempt(kind, method, route, body):
        person = getattr(people, kind)
        data = (
            {"file": io.BytesIO(b"text")}
            if body is None
            else {key: filled(value) for key, value in body.items()}
        )
        is_api = route.startswith(("api/v1/", "mcp"))
        options = (
            {"content_type": "application/json", "headers": {"Accept": "application/json"}}
            if is_api and method != "GET" and body is not None
            else {}
        )
        with transaction.atomic():
            response = getattr(person.api if is_api else person.browser, method.lower())(
                f"/{filled(route)}", data, **options
            )
            transaction.set_rollback(True)
        if kind in strangers(case):
            assert b"classified" not in response.getvalue(), route
        return outcome(response)

    actual = {}
    expected = {}
    for row in TABLE:
        methods, route, _access, body = row
        for method in methods.split():
            outcomes = [attempt(kind, method, route, body) for kind in Access._fields]
            actual[method, route] = Access(*outcomes)
            expected[method, route] = expectation(row, case)
    assert actual == expected
