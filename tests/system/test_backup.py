import json
import socket
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from tests.support import logs, services
from tests.support.people import ids
from tests.support.site import Site

RELEASES = sorted((Path(__file__).parent / "releases").glob("*.zip"))
POSTGRESQL = pytest.param("PostgreSQL", marks=pytest.mark.needs("PostgreSQL"))

RENAMED_TABLES = {
    "issues_change": "issues_analysisjob",
    "issues_notice": "issues_notification",
    "issues_replay": "issues_idempotencyrecord",
    "kb_digest": "kb_attachmentanalysis",
    "kb_failure": "kb_cause",
    "kb_opinion": "kb_feedback",
}
RENAMED_COLUMNS = {("kb_opinion", "has_say"): "can_manage", ("kb_digest", "gist"): "extract"}
# The worker's own notes, and links, which are made again when a thread is viewed.
DROPPED_COLUMNS = {("kb_diagnosis", name) for name in ("revision", "is_linked", "announced")}
DROPPED_COLUMNS.add(("kb_indexentry", "is_counted"))  # It became `scopes`.
REBUILT_TABLES = {"kb_link"}


@pytest.fixture
def new_site(tmp_path):
    def new_site(name, database="SQLite", **environment):
        (tmp_path / name).mkdir()
        url = stack.enter_context(services.postgres()) if database == "PostgreSQL" else ""
        return Site(tmp_path / name, DATABASE_URL=url, **environment)

    with ExitStack() as stack:
        yield new_site


def run(site, *arguments):
    done = site.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done


def contents(backup):
    """Each table's rows, by column name, and every other member's bytes."""
    found = {}
    with zipfile.ZipFile(backup) as archive:
        for name in set(archive.namelist()) - {"manifest.json"}:
            found[name] = archive.read(name)
            if name.startswith("tables/"):
                columns, *batches = map(json.loads, found[name].splitlines())
                found[name] = [
                    dict(zip(columns, row, strict=True)) for batch in batches for row in batch
                ]
    return found


def migrated(table, row):
    return {
        RENAMED_COLUMNS.get((table, column), column): value
        for column, value in row.items()
        if (table, column) not in DROPPED_COLUMNS
    }


def unordered(rows, like):
    """Return the rows in a fixed order, without the columns that were added later."""
    columns = sorted(like[0]) if like else []
    return sorted(json.dumps([row[name] for name in columns], sort_keys=True) for row in rows)


def upload(site, token, content):
    session = requests.Session()
    session.trust_env = False
    headers = {"Authorization": f"Bearer {token}"}
    return session.post(
        f"{site.url}/api/v1/attachments/", files={"file": ("a.log", content)}, headers=headers
    ).json()


@pytest.mark.parametrize("database", ["SQLite", POSTGRESQL])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(new_site, release, database):
    """Never replace a release's file. A migration that moves a column says so above."""
    site = new_site("site", database)
    run(site, "restore", release)
    run(site, "backup", "again.zip")
    after = contents(site.folder / "again.zip")
    for name, content in contents(release).items():
        table = name.removeprefix("tables/").removesuffix(".jsonl")
        if table == name:
            assert after[name] == content, name
        elif table not in REBUILT_TABLES:
            assert content or not table.startswith(("issues_", "kb_")), table
            expected = [migrated(table, row) for row in content]
            rows = after[f"tables/{RENAMED_TABLES.get(table, table)}.jsonl"]
            assert unordered(rows, like=expected) == unordered(expected, like=expected), table

    token = site.token("ana")
    with site.serving():
        assert {one["space"] for one in site.api(token, "threads/")["results"]} == {"general"}
        assert "No space left" in site.get("/logs/a1/")
        assert ids(site.api(token, "search/?q=quokka")["results"]) == [1]
        (failure,) = site.api(token, "failures/?state=fixed&q=space")["results"]
        assert failure["fix"]["excerpt"] == "清理旧的归档。"
        thread = site.api(token, "threads/", {"text": logs.DISK_FULL})
        assert site.links(token, thread)["results"][0]["answer"]["text"] == "清理旧的归档。"
        assert site.api(token, f"failures/{failure['id']}/")["threads"] == failure["threads"] + 1


@pytest.mark.needs("PostgreSQL")
@pytest.mark.slow
def test_a_busy_site_is_backed_up_and_moves_to_the_other_database(new_site):
    old, new = new_site("old"), new_site("new", "PostgreSQL")
    token, backup = old.token("ana"), old.folder / "site.zip"
    with old.serving(), ThreadPoolExecutor(1) as pool:
        thread = old.api(
            token,
            "threads/",
            {"text": "", "attachments": [upload(old, token, logs.DISK_FULL)["id"]]},
        )
        backing_up = pool.submit(run, old, "backup", backup)
        while not backing_up.done():
            old.api(token, f"threads/{thread['id']}/posts/", {"text": "meanwhile"})
        backing_up.result()
        assert "already serving" in old.run("restore", backup).stderr
    assert "already has accounts" in old.run("restore", backup).stderr

    damaged = bytearray(backup.read_bytes())
    damaged[zipfile.ZipFile(backup).getinfo("tables/issues_post.jsonl").header_offset + 90] ^= 0xFF
    (new.folder / "damaged.zip").write_bytes(damaged)
    assert "damaged" in new.run("restore", "damaged.zip").stderr
    run(new, "restore", backup)
    stored = contents(backup)
    assert (
        stored["tables/issues_thread.jsonl"][0]["reply_count"]
        == len(stored["tables/issues_post.jsonl"]) - 1
    )
    with new.serving():
        assert new.get("/attachments/1/") == logs.DISK_FULL
        assert (
            new.api(token, "threads/", {"text": "The old token works."})["id"] == thread["id"] + 1
        )


def test_a_backup_from_a_later_version_is_refused(new_site):
    site = new_site("site")
    with zipfile.ZipFile(site.folder / "later.zip", "w") as archive:
        archive.writestr(
            "manifest.json", json.dumps({"format": 1, "migrations": [["issues", "9999_later"]]})
        )
    assert "later version" in site.run("restore", "later.zip").stderr


@pytest.mark.slow
def test_two_nodes_share_attachments_through_a_bucket(new_site):
    import boto3

    port = services.free_port()
    s3 = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
    }
    s3 |= {
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    one = new_site("one", "PostgreSQL", DEJALOG_S3_URL="s3://logs/site", **s3)
    other = new_site("other")
    other.environment = one.environment | {"DEJALOG_DATA_DIR": str(other.folder / "data")}
    with one.start(sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port):
        services.eventually(lambda: socket.create_connection(("127.0.0.1", port))).close()
        keys = {
            "aws_access_key_id": "test",
            "aws_secret_access_key": "test",
            "region_name": "us-east-1",
        }
        boto3.client("s3", endpoint_url=s3["AWS_ENDPOINT_URL"], **keys).create_bucket(Bucket="logs")
        token, log = one.token("ana"), logs.HEALTHY * 30_000 + logs.missing_module()
        with one.serving(), other.serving():
            thread = one.api(
                token, "threads/", {"text": "", "attachments": [upload(one, token, log)["id"]]}
            )
            assert other.links(token, thread)["state"] == "done"
            assert other.get("/attachments/1/") == log
            reads = one.log.read_text().count('" 206 ')
            assert "No module named" in other.get("/logs/a1/")
            assert one.log.read_text().count('" 206 ') <= reads + 2
        run(one, "backup", "site.zip")
    assert log.encode() in contents(one.folder / "site.zip").values()
    assert not list(one.folder.glob("data/attachments/*"))


@pytest.mark.parametrize("database", ["SQLite", POSTGRESQL])
def test_a_deleted_threads_number_is_not_handed_out_again(new_site, database):
    old = new_site("old", database)
    new = new_site("new", database)
    thread = json.dumps({"title": "Export stops", "posts": [{"text": "question"}]})
    (old.folder / "one.jsonl").write_text(thread)
    run(old, "import_threads", "one.jsonl")
    run(old, "shell", "-c", "from issues.models import Thread; Thread.objects.all().delete()")
    run(old, "backup", "site.zip")
    run(new, "restore", old.folder / "site.zip")
    run(new, "import_threads", old.folder / "one.jsonl")
    run(new, "backup", "site.zip")
    assert ids(contents(new.folder / "site.zip")["tables/issues_thread.jsonl"]) == [2]


@pytest.mark.parametrize("database", ["SQLite", POSTGRESQL])
def test_spaces_survive_a_backup(new_site, database):
    old, new = new_site("old"), new_site("new", database)
    posts = [{"text": "question"}, {"text": "note", "internal": True}]
    thread = {"title": "t", "posts": posts, "space": "acme", "space_settings": {"private": True}}
    (old.folder / "one.jsonl").write_text(json.dumps(thread))
    run(old, "import_threads", "one.jsonl")
    run(old, "backup", "site.zip")
    run(new, "restore", old.folder / "site.zip")
    (new.folder / "two.jsonl").write_text(json.dumps(thread | {"space": "next", "title": "u"}))
    run(new, "import_threads", "two.jsonl")
    run(new, "backup", "site.zip")
    after = contents(new.folder / "site.zip")
    spaces = {row["slug"]: row["private"] for row in after["tables/issues_space.jsonl"]}
    assert spaces == {"general": False, "acme": True, "next": True}
    assert [row["internal"] for row in after["tables/issues_post.jsonl"]] == [False, True] * 2


def test_a_backup_is_restored_from_standard_input(new_site):
    site = new_site("site")
    with RELEASES[0].open("rb") as backup:
        assert site.run("restore", "-", stdin=backup).stdout.startswith("Restored")
