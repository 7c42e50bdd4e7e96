import gzip
import io
import re
import struct
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from issues.models import Attachment
from kb import tasks
from tests.support import logs
from tests.support.archives import zipped
from tests.support.people import ids

LOG = "加载模型\npassword=hunter22x9\n" + logs.missing_header()
MASKED = LOG.replace("hunter22x9", "<redacted-password>")
PNG = b"\x89PNG\r\n\x1a\n" + struct.pack(">I4sII", 13, b"IHDR", 90, 40) + bytes(range(256))


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("build.log", LOG.encode()),
        ("build.log", LOG.encode("utf-16")),
        ("build.log", LOG.encode("gb18030")),
        ("build.log.gz", gzip.compress(LOG.encode(), mtime=0)),
    ],
    ids=["utf-8", "utf-16", "gb18030", "gzip"],
)
def test_a_log_is_masked_analysed_linked_and_searchable(asker, helper, worker, name, content):
    earlier = helper.resolve(logs.missing_header(home="/ci"))
    file = asker.upload(content, name)
    thread = asker.ask("The build failed, see the log.", attachments=[file["id"]])
    worker.run()
    assert file["name"] == "build.log"
    assert file["kind"] == "log"
    assert file["scanned"] is True
    assert helper.download(file).decode() == MASKED
    cause = asker.get(f"threads/{thread['id']}/analysis/")["analysis"]["causes"][0]
    assert cause["attachment"] == file["id"]
    assert cause["line"] == 5
    assert [(link["thread"]["id"], link["verdict"]) for link in asker.links(thread)["results"]] == [
        (earlier["id"], "same")
    ]
    (hit,) = asker.get("search/", q='"加载模型"')["results"]
    assert "加载模型" in hit["snippet"]


def test_a_zip_keeps_its_members_and_masks_its_texts(asker, worker):
    file = asker.upload(
        zipped({"../../plog/a.log": LOG, "b.txt": "no end of line", "model.om": PNG}), "logs.zip"
    )
    thread = asker.ask("", attachments=[file["id"]])
    worker.run()
    archive = zipfile.ZipFile(io.BytesIO(asker.download(file)))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "plog/a.log": MASKED.encode(),
        "b.txt": b"no end of line",
        "model.om": PNG,
    }
    assert file["kind"] == "log"
    assert file["scanned"] is False
    assert "file not found" in asker.get(f"threads/{thread['id']}/")["title"]
    assert "==&gt; plog/a.log &lt;==" in asker.page(f"/logs/a{file['id']}/")


@pytest.mark.parametrize(
    ("name", "content", "kind", "content_type"),
    [
        ("shot.html", PNG, "image", "image/png"),
        ("page.svg", b"<svg onload=go()/>", "log", "text/plain; charset=utf-8"),
        ("zeros.bin", bytes(4096), "file", "application/octet-stream"),
        (
            "small.bin",
            struct.pack("<2000h", *[n % 30 for n in range(2000)]),
            "file",
            "application/octet-stream",
        ),
        ("notes.docx", zipped({"document.xml": "text"}), "file", "application/octet-stream"),
        (
            "cut.log.gz",
            gzip.compress(LOG.encode(), mtime=0)[:-20],
            "file",
            "application/octet-stream",
        ),
        ("cut.zip", zipped({"a.log": LOG})[:-30], "file", "application/octet-stream"),
        ("empty", b"", "file", "application/octet-stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_come_back_as_sent_and_cannot_run(
    asker, visitor, settings, name, content, kind, content_type
):
    file = asker.upload(content, name)
    thread = asker.ask("question", attachments=[file["id"]])
    response = visitor.browser.get(f"/attachments/{file['id']}/")
    assert file["kind"] == kind
    assert response.getvalue() == content
    assert response["Content-Type"] == content_type
    assert response["Content-Disposition"].startswith("inline" if kind == "image" else "attachment")
    assert "sandbox" in response["Content-Security-Policy"]
    assert (f'<img src="/attachments/{file["id"]}/"' in visitor.page(thread["url"])) is (
        kind == "image"
    )
    (stored,) = stored_files(settings)
    assert re.fullmatch("[0-9a-f]{32}", stored.name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("big", b"x" * 5_000),
        ("big.gz", gzip.compress(b"x" * 5_000)),
        ("big.zip", zipped({"a": "x" * 3_000, "b": "x" * 3_000})),
    ],
    ids=["plain", "gzip", "zip"],
)
def test_the_limit_holds_when_unpacked_too(asker, settings, name, content):
    settings.MAX_ATTACHMENT_BYTES = 4_096
    assert "4 KB" in asker.upload(content, name, 413)["detail"]
    assert Attachment.objects.count() == 0
    assert stored_files(settings) == []


def test_an_upload_is_its_uploaders_until_posted(asker, helper):
    file = asker.upload(LOG)
    helper.get(f"attachments/{file['id']}/", 404)
    helper.post("threads/", 400, text="mine now", attachments=[file["id"]])


def test_an_upload_is_posted_only_once(asker):
    posted = asker.upload(LOG)
    thread = asker.ask("question", attachments=[posted["id"]])
    asker.post(f"threads/{thread['id']}/posts/", 400, text="again", attachments=[posted["id"]])


def test_an_upload_that_was_never_posted_is_cleared(asker, settings):
    asker.upload(LOG)
    posted = asker.upload(LOG)
    asker.ask("question", attachments=[posted["id"]])
    Attachment.objects.update(created_at=timezone.now() - timedelta(days=2))
    tasks.tidy()
    assert Attachment.objects.get().pk == posted["id"]
    assert len(stored_files(settings)) == 1


def test_deleting_an_attachment_removes_its_file(asker, settings):
    posted = asker.upload(LOG)
    asker.ask("question", attachments=[posted["id"]])
    asker.delete(f"attachments/{posted['id']}/")
    assert stored_files(settings) == []


def test_a_refused_form_keeps_its_files(asker):
    page = asker.browser.post(
        "/ask/", {"title": "长" * 301, "files": SimpleUploadedFile("run.log", b"text")}
    ).text
    kept = re.findall(r'name="attachments" value="(\d+)" checked', page)
    assert (
        "run.log"
        in asker.browser.post("/ask/", {"title": "短", "attachments": kept}, follow=True).text
    )
    assert Attachment.objects.get().post is not None


def test_a_paste_too_long_for_a_post_becomes_an_attachment(asker, settings):
    settings.MAX_POST_BYTES = 2_048
    text = "I cannot build this.\n" + logs.missing_header() * 20
    page = asker.browser.post("/ask/", {"text": text}, follow=True).text
    attachment = Attachment.objects.get()
    assert "paste.log" in page
    assert attachment.post.text == "I cannot build this."
    assert attachment.file.read().decode() == text


def test_a_large_log_is_read_apart_and_found_in_its_middle(asker, helper, worker, monkeypatch):
    monkeypatch.setattr("kb.pipeline.analysing._WINDOW_BYTES", 2_000_000)
    noise = [
        f"2026-02-01 03:00:02 INFO step {n} wrote block {n * 7919:x} of the nightly export\n"
        for n in range(80_000)
    ]
    noise[30_000] = "2026-02-01 03:00:02 INFO switched to the quokka allocator\n"
    noise[50_000] = logs.missing_module()
    large = asker.ask("question", attachments=[asker.upload("".join(noise))["id"]])
    small = helper.ask(logs.DISK_FULL)
    worker.run(["celery"])
    assert asker.links(large)["state"] == "pending"
    assert asker.links(small)["state"] == "done"
    worker.run()
    assert asker.get(f"threads/{large['id']}/analysis/")["analysis"]["causes"][0]["line"] == 50_004
    assert asker.search("quokka allocator") == [large["id"]]
    asker.reply(large, "A reply does not have it read again.")
    worker.run(["celery"])
    assert asker.links(large)["state"] == "done"


def test_a_file_dropped_on_the_home_page_is_looked_up_and_not_stored(
    visitor, asker, worker, settings
):
    earlier = asker.resolve(logs.missing_header(), "Install libssl-dev.")
    worker.run()
    for content, shown in (
        (gzip.compress(LOG.encode()), "Install libssl-dev."),
        (bytes(range(256)), "holds no text"),
    ):
        assert (
            shown in visitor.browser.post("/", {"file": SimpleUploadedFile("file", content)}).text
        )
    assert ids(asker.get("threads/")["results"]) == [earlier["id"]]
    assert stored_files(settings) == []
