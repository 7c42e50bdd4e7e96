import gzip

import pytest
from django.core.management import call_command

from issues.models import Attachment
from tests.support import logs
from tests.support.people import ids
from tests.support.stand_in import stand_in
from tests.transfer.services import stored

PATH = "/user-attachments/files/7/build.log"


@pytest.fixture(autouse=True)
def loopback_allowed(settings):
    settings.WEBHOOK_ALLOW = ["127.0.0.1"]


@pytest.fixture
def source(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "sesame")
    github.add(
        1,
        body=f"See [build.log]({github.server.url}{PATH}).",
        state="closed",
        state_reason="completed",
    )
    github.replies[PATH] = logs.DISK_FULL
    return github


def downloads(service, path=PATH):
    return [call for call in service.server.calls if call.path == path]


def test_a_fetched_log_is_read(source, visitor):
    source.run("--fetch-files")
    assert Attachment.objects.get().name == "build.log"
    assert ids(visitor.matches(logs.DISK_FULL)) == [stored(1).pk]


@pytest.mark.parametrize(
    "options", [[], ["--fetch-files", "--dry-run"]], ids=["not asked", "dry run"]
)
def test_nothing_is_fetched(source, options):
    source.run()
    source.run(*options)
    assert downloads(source) == []


def test_files_are_fetched_for_threads_that_were_imported_without_them(source):
    source.run()
    source.run("--fetch-files")
    assert Attachment.objects.count() == 1


def test_a_second_run_does_not_fetch_the_file_again(source):
    source.run("--fetch-files")
    source.run("--fetch-files", "--full")
    assert Attachment.objects.count() == 1
    assert len(downloads(source)) == 1


def test_a_file_that_was_removed_here_does_not_return(source, maintainer):
    source.run("--fetch-files")
    maintainer.delete(f"attachments/{Attachment.objects.get().pk}/")
    source.run("--fetch-files")
    assert not Attachment.objects.exists()


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((404, ""), "HTTP 404"),
        ((200, "<html>Sign in", {"Content-Type": "text/html"}), "web page"),
        ((200, "x" * 2_000), "at most 1 KB"),
        ((200, "x" * 2_000, {"Content-Length": None}), "at most 1 KB"),
        ((200, gzip.compress(b"x" * 2_000), {"Content-Encoding": "gzip"}), "at most 1 KB"),
        ((200, gzip.compress(b"x\n" * 2_000)), "at most 1 KB"),
        ((200, "cut off", {"Content-Length": 100}), "connection was lost"),
        ((302, "", {"Location": PATH}), "too many redirects"),
    ],
    ids=[
        "gone",
        "sign-in",
        "large",
        "large stream",
        "large in transit",
        "large archive",
        "cut off",
        "endless",
    ],
)
def test_a_failed_download_is_a_warning(source, settings, capsys, reply, reason):
    settings.MAX_ATTACHMENT_BYTES = 1_024
    source.replies[PATH] = reply
    source.run("--fetch-files")
    assert reason in capsys.readouterr().err
    assert not stored(1).posts.get().attachments.exists()


def test_a_failed_download_is_tried_again(source):
    source.replies[PATH] = (503, "")
    source.run("--fetch-files")
    source.replies[PATH] = logs.DISK_FULL
    source.run("--fetch-files")
    assert Attachment.objects.count() == 1


def test_the_token_does_not_follow_a_redirect_to_another_server(source):
    with stand_in(lambda call: logs.DISK_FULL) as storage:
        source.replies[PATH] = (302, "", {"Location": f"{storage.url}/blob"})
        source.run("--fetch-files")
    assert downloads(source)[0].headers["Authorization"] == "Bearer sesame"
    assert "Authorization" not in storage.calls[0].headers
    assert Attachment.objects.count() == 1


def test_a_private_address_is_refused(source, settings, capsys):
    settings.WEBHOOK_ALLOW = []
    source.run("--fetch-files")
    assert "DEJALOG_WEBHOOK_ALLOW" in capsys.readouterr().err
    assert downloads(source) == []


def test_the_address_of_a_redirect_is_checked_too(source, settings, capsys):
    settings.WEBHOOK_ALLOW = ["localhost"]
    source.server.url = source.server.url.replace("127.0.0.1", "localhost")
    source.issues[0]["body"] = source.server.url + PATH
    with stand_in(lambda call: logs.DISK_FULL) as storage:
        source.replies[PATH] = (302, "", {"Location": f"{storage.url}/blob"})
        source.run("--fetch-files")
    assert len(downloads(source)) == 1
    assert storage.calls == []
    assert "DEJALOG_WEBHOOK_ALLOW" in capsys.readouterr().err


def test_a_link_to_anything_but_a_file_is_not_followed(source):
    source.issues[0]["body"] = (
        f"{source.server.url}/user {source.server.url}/user-attachments/files/7/../../../user"
    )
    source.run("--fetch-files")
    assert downloads(source, "/user") == []


def test_a_discourse_upload_keeps_its_name(forum):
    forum.posts[0]["raw"] = "[build.log|attachment](upload://aB3.log) (1 KB)"
    forum.replies["/uploads/short-url/aB3.log"] = logs.DISK_FULL
    forum.run("--fetch-files")
    assert Attachment.objects.get().name == "build.log"


def test_a_gitee_file(gitee):
    path = "/team/app/attach_files/7/download/build.log"
    gitee.add("I1", f"[日志]({gitee.server.url}{path})")
    gitee.replies[path] = logs.DISK_FULL
    gitee.run("--fetch-files")
    assert stored("I1").posts.last().attachments.get().name == "build.log"


def test_a_jira_attachment(waits, tmp_path, monkeypatch):
    export = tmp_path / "export.csv"
    with stand_in(lambda call: logs.DISK_FULL) as jira:
        monkeypatch.setenv("JIRA_URL", jira.url)
        monkeypatch.setenv("JIRA_TOKEN", "sesame")
        cell = f"25/May/25 9:33 AM;ana;build.log;{jira.url}/rest/api/3/attachment/content/7"
        export.write_text(f"Summary,Issue key,Attachment\nExport stops,OPS-1,{cell}\n")
        for _ in range(2):
            call_command("import_threads", export, "--fetch-files")
    assert Attachment.objects.get().name == "build.log"
    assert jira.calls[0].headers["Authorization"] == "Bearer sesame"
