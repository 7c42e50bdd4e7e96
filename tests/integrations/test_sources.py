"""Connecting a source, and keeping it in step."""

import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from issues.models import Thread
from kb.integrations import syncing
from kb.integrations.services import source_name
from kb.models import Connection
from tests.support.certificates import Certificates
from tests.support.hosts import HOSTS, TOKEN, GitLab
from tests.support.pages import texts
from tests.support.spaces import add_space
from tests.support.stand_in import stand_in
from tests.transfer.services import Forum

on_every_host = pytest.mark.parametrize("host", HOSTS, indirect=True)
on_gitlab = pytest.mark.parametrize("host", [GitLab], indirect=True)


def stored():
    threads = Thread.objects.order_by("external_id")
    return [[post.text for post in thread.posts.all()] for thread in threads]


@on_every_host
def test_a_source_is_read_page_by_page_and_then_followed(admin, host, connect, sync):
    add_space(admin, "app")
    for number in range(3):
        host.add(f"Question {number}", "a", "b", "c", age=timedelta(days=9 - number))
    page = connect(space="app")["Location"]
    sync()
    host.comment(1, "Later", "bo")
    sync()
    assert [posts[-1] for posts in stored()] == ["Later", "c", "c"]
    assert {thread["space"] for thread in admin.get("threads/")["results"]} == {"app"}
    assert "3 threads Last in step" in texts(admin.page(page), "#progress")[0]


def test_a_long_run_goes_on_in_turns(admin, host, connect, sync, monkeypatch):
    monkeypatch.setattr(syncing, "_TURN_SECONDS", 0)
    for number in range(2):
        host.add("Words", age=timedelta(days=9 - number))
    page = connect()["Location"]
    sync()
    assert "1 threads so far" in admin.page(page)
    assert syncing.due().exists()
    sync()
    assert len(stored()) == 2


def test_the_token_is_stored_encrypted_and_never_shown(admin, connect, sync):
    page = connect()["Location"]
    assert TOKEN not in str(list(Connection.objects.values()))
    assert TOKEN not in admin.page(page)
    assert TOKEN not in connect().text
    admin.browser.post(page, {"closed_as": "closed", "replies": "off"})
    assert sync().error == ""


def test_a_changed_secret_key_asks_for_the_token_again(connect, sync, settings):
    connect()
    settings.SECRET_KEY = "another" * 10
    assert "Enter the token again" in sync().error


@on_every_host
def test_a_refused_token_shows_on_the_page(admin, host, connect, sync):
    page = connect(token="a-wrong-token")["Location"]
    sync()
    assert "The token was refused" in admin.page(page)
    assert "a-wrong-token" not in admin.page(page)


@on_every_host
def test_a_rate_limit_puts_the_run_off_without_holding_the_worker(host, connect, sync):
    connect()
    host.intercept = lambda call: (*host.throttled[:2], {"Retry-After": 3_000})
    assert sync().due_at > timezone.now() + timedelta(minutes=45)
    assert len(host.server.calls) == 1


@on_every_host
def test_a_private_repository_is_not_read_into_a_public_space(host, connect, sync):
    host.is_private = True
    host.add("Classified")
    connect()
    assert "private space" in sync().error
    assert stored() == []


def test_a_private_repository_is_read_into_a_private_space(admin, visitor, host, connect, sync):
    add_space(admin, "acme", private=True)
    host.is_private = True
    host.add("Classified")
    connect(space="acme")
    sync()
    assert (stored(), visitor.search("classified")) == ([["Classified"]], [])


def test_a_private_address_is_refused_when_added_and_when_read(host, connect, sync, settings):
    connect()
    settings.WEBHOOK_ALLOW = []
    assert "private address" in connect().text
    assert "private address" in sync().error
    assert host.server.calls == []


def test_a_source_is_connected_once(connect, host):
    connect()
    assert connect(address=f"{host.address}/issues/").status_code == 409


def test_disconnecting_keeps_the_threads(admin, host, connect, sync):
    host.add("Words")
    page = connect()["Location"]
    sync()
    admin.browser.post(page, {"remove": ""})
    assert (sync(), stored()) == (None, [["Words"]])


@pytest.mark.parametrize(
    ("kind", "address", "name"),
    [
        ("github", "https://github.com/Team/App.git", "github.com/team/app"),
        ("github", "https://github.com/team/issues", "github.com/team/issues"),
        (
            "discussions",
            "https://github.com/team/app/discussions",
            "github.com/team/app/discussions",
        ),
        ("gitlab", "https://gitlab.com/a/b/c/-/issues", "gitlab.com/a/b/c"),
        ("gitee", "https://gitee.com/team/app", "gitee.com/team/app"),
    ],
)
def test_a_source_is_named_as_its_import_command_names_it(kind, address, name):
    assert source_name(kind, address) == name


def test_a_forum_is_read(connect, sync):
    with stand_in(Forum().answer) as server:
        connect(kind="discourse", address=server.url)
        assert sync().error == ""
    assert stored() == [["post 1", "post 2", "post 3"]]


@on_gitlab
def test_gitlabs_confidential_issues_and_internal_notes_stay_in(visitor, host, monkeypatch):
    host.add("Classified", confidential=True)
    number = host.add("Open")
    host.comment(number, "changed the description", "bo", system=True)
    host.comment(number, "Between us", "bo", internal=True)
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    call_command("import_gitlab", "team/app", "--api-url", f"{host.server.url}/api/v4")
    assert stored() == [["Classified"], ["Open"]]
    assert [thread["title"] for thread in visitor.get("threads/")["results"]] == ["Issue 2"]


def page_of(nodes, variables):
    start = int(variables.get("after") or 0)
    more = {"hasNextPage": start + 1 < len(nodes), "endCursor": str(start + 1)}
    return {"nodes": nodes[start : start + 1], "pageInfo": more}


def discussions(call):
    """Two discussions. The answer is the second reply to the second comment."""

    def post(name, minute, **fields):
        return {"id": name, "body": name, "createdAt": f"2025-05-01T08:0{minute}:00Z", **fields}

    if call.method == "GET":
        return None
    variables = json.loads(call.body)["variables"]
    replies = [post("reply", 3), post("answer", 4, isAnswer=True)]
    if "id" in variables:
        return {"data": {"node": {"replies": page_of(replies, variables)}}}
    if "number" not in variables:
        listed = [{"number": n, "updatedAt": f"2025-05-0{n}T09:00:00Z"} for n in (2, 1)]
        return {"data": {"repository": {"discussions": page_of(listed, variables)}}}
    comments = [
        post("deleted", 1, deletedAt="2025-05-02T00:00:00Z", replies=page_of([], {})),
        post("comment", 2, replies=page_of(replies, {})),
    ]
    found = post("question", 0, title="Title", url=None, comments=page_of(comments, variables))
    return {"data": {"repository": {"discussion": found}}}


def test_discussions_are_read_with_their_marked_answers(visitor, host, connect, sync):
    host.intercept = discussions
    connect(kind="discussions")
    sync()
    assert stored() == [["question", "comment", "reply", "answer"]] * 2
    fix = visitor.fix(visitor.get("threads/")["results"][0])
    assert (fix["basis"], fix["excerpt"]) == ("accepted", "answer")
    assert sync().threads_read == 0


def test_a_spent_graphql_limit_is_no_empty_list(host, connect, sync):
    host.intercept = lambda call: {"errors": [{"type": "RATE_LIMITED", "message": "Spent."}]}
    connect(kind="discussions")
    connection = sync()
    assert (connection.synced_at, "pause" in connection.error) == (None, True)


@pytest.mark.parametrize(("name", "is_read"), [("localhost", True), ("other.example", False)])
def test_a_sources_certificate_must_be_for_its_name(
    host, connect, sync, settings, tmp_path, monkeypatch, name, is_read
):
    certificates = Certificates(tmp_path, name)
    monkeypatch.setattr("requests.adapters.DEFAULT_CA_BUNDLE_PATH", str(certificates.authority))
    monkeypatch.setattr("issues.transfer.client.time.sleep", lambda seconds: None)
    settings.WEBHOOK_ALLOW = ["localhost"]
    host.add("Words")
    with stand_in(host.answer, certificates.server_context()) as server:
        connect(address=f"https://localhost:{server.server_port}/team/app")
        sync()
    assert bool(stored()) == is_read
