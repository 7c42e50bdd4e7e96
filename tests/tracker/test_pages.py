from html import escape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from issues.models import Post, Thread
from tests.support import logs


def test_the_whole_journey_works_with_plain_forms(asker, helper):
    text = "\n编译失败\n" + logs.missing_header()
    url = asker.browser.post(
        "/ask/", {"text": text.replace("\n", "\r\n"), "labels": "build，atc"}
    ).url
    helper.browser.post(url, {"text": "+1"})
    question, answer = Post.objects.all()
    assert question.text == text == asker.page(f"{url}posts/{question.pk}/raw/")
    assert escape("#include <openssl/ssl.h>") in asker.page(url)
    assert "编译失败" in asker.page("/threads/?label=atc&status=open")

    assert "Accept as the answer" not in helper.page(url)
    assert (
        "ana accepted an answer"
        in asker.browser.post(f"{url}posts/{answer.pk}/accept/", follow=True).text
    )
    assert "编译失败" not in asker.page("/threads/?status=open")
    assert (
        "still broken"
        in asker.browser.post(f"{url}reopen/", {"reason": "still broken"}, follow=True).text
    )
    assert Thread.objects.get().status == "open"


def test_a_refused_form_keeps_what_was_typed(asker, settings):
    url = asker.ask("question")["url"]
    settings.MAX_POST_BYTES = settings.MAX_ATTACHMENT_BYTES = 1024
    for path in ("/ask/", url):
        response = asker.browser.post(path, {"text": "precious " * 200})
        assert response.status_code == 413
        assert "1 KB" in response.text
        assert "precious " * 200 in response.text
    assert Post.objects.count() == 1


def test_a_paste_outlives_its_session(visitor, asker):
    for path in ("/ask/", asker.ask("question")["url"]):
        page = visitor.browser.post(path, {"text": "precious words"}).text
        assert "precious words" in page
        assert "Sign in to" in page
    assert Post.objects.count() == 1


def test_home_looks_a_paste_up_and_stores_nothing(visitor, asker, worker):
    asker.resolve(logs.missing_module(), "Add PyYAML to the image.")
    worker.run()
    assert (
        "Add PyYAML to the image."
        in visitor.browser.post("/", {"text": logs.missing_module(home="/opt")}).text
    )
    assert "No similar case" in visitor.browser.post("/", {"text": "quokka"}).text
    assert "<mark>PyYAML</mark>" in visitor.browser.post("/", {"text": "pyyaml"}).text
    assert (
        "No space left" in asker.browser.post("/ask/", {"text": logs.DISK_FULL, "review": ""}).text
    )
    assert Thread.objects.count() == 1


def test_users_text_stays_text_on_every_page(maintainer, helper, worker):
    asker = maintainer
    markup = '"><marquee onstart=go()>'
    text = f"I typed {markup} here\nValueError: {markup} is not a valid name\n</textarea>{markup}"
    resolved = asker.resolve(text, text, title=markup, labels=[markup])
    again = asker.resolve(text)
    asker.post(f"threads/{again['id']}/reopen/", reason=markup)
    file = helper.upload(text, markup)
    reply = helper.reply(again, f"Hi @mei{markup} #1{markup}", attachments=[file["id"]])
    edit = f"threads/{again['id']}/posts/{reply['id']}/"
    helper.patch(edit, text=text)
    asker.edit(again, title=markup, fixed_in=markup, status="fix-pending")
    worker.run()
    paths = [
        "/",
        "/threads/",
        f"/threads/?label={markup}",
        f"/search/?q={markup}",
        resolved["url"],
        again["url"],
    ]
    paths += [
        "/inbox/",
        "/insights/",
        "/triage/?queue=fix-pending",
        f"/{edit}edit/",
        again["url"] + "edit/",
    ]
    paths += [f"/logs/a{file['id']}/", f"/logs/a{file['id']}/compare/?with={resolved['id']}"]
    pages = [asker.page(path) for path in paths]
    pages += [
        asker.browser.post(path, {"text": text, "review": ""}).text
        for path in ("/", "/ask/", "/similar/")
    ]
    for page in pages:
        assert "marquee" in page
        assert "<marquee" not in page
    raw = asker.browser.get(f"{resolved['url']}posts/{resolved['accepted_post']}/raw/")
    assert raw["Content-Type"] == "text/plain; charset=utf-8"
    assert raw["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    "text", ["a\n" * 1_000_000, "[INFO] x\n谢谢\n" * 100_000], ids=["one log", "many blocks"]
)
def test_a_huge_post_makes_a_bounded_page(asker, text):
    page = asker.page(asker.ask(text)["url"])
    assert "more lines are in the log viewer" in page
    assert len(page) < 2_000_000


def test_pages_take_the_same_few_queries_however_full(asker, helper, maintainer, worker):
    def queries():
        worker.run()
        asker.links(thread)
        worker.run()
        counts = []
        for path in (
            "/threads/",
            "/search/?q=yaml",
            '/search/?q="named"+label:first',
            thread["url"],
        ):
            with CaptureQueriesContext(connection) as captured:
                asker.page(path)
            counts.append(len(captured))
        return counts

    earlier = helper.resolve(logs.missing_module(), labels=["first"])
    thread = asker.ask(logs.missing_module())
    worker.run()
    maintainer.post("known-issues/", 201, thread=earlier["id"])
    counts = []
    for number in range(4):
        fix = helper.resolve(logs.missing_module(), labels=["first", f"label-{number}"])
        helper.ask(f"Like #{thread['id']}\n{logs.missing_module()}")
        helper.post(f"threads/{thread['id']}/links/", thread=fix["id"], kind="tried")
        file = helper.upload(logs.missing_header(f"lib{number}.h"))
        helper.reply(thread, "Hi @ana", attachments=[file["id"]])
        maintainer.edit(thread, assignee="mei", add_labels=[f"label-{number}"])
        counts.append(queries())
    assert all(last <= first for first, last in zip(counts[0], counts[-1], strict=True))
    assert max(counts[0]) <= 33


def test_pages_carry_a_strict_content_security_policy(visitor):
    for path in ("/", "/accounts/login/", "/nothing/"):
        policy = visitor.browser.get(path)["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "script-src 'self'" in policy
        assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/nothing/", 404, "nothing at this address"),
        ("/threads/?status=solved", 400, "solved is not one of"),
        ("/threads/?page=oops", 200, "No threads here"),
        ("/search/?q=%00&page=-1", 200, "No thread holds"),
        ("/search/?q=" + "x" * 20_001, 400, "20000"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_odd_addresses_get_a_real_page(visitor, path, status, message):
    assert message in visitor.page(path, status)


def test_an_unknown_host_names_the_setting(visitor):
    assert "DEJALOG_URL" in visitor.browser.get("/", headers={"Host": "kb.example.org"}).text
