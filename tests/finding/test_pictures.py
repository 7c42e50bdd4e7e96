"""Screenshots. The recogniser is a stand-in here, and the real one in tests/system."""

from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kb import tasks
from kb.pictures import engine
from kb.pictures.rows import Box, text_from
from tests.support import logs
from tests.support.forms import form_fields
from tests.support.links import settled_links
from tests.support.pages import texts
from tests.support.people import ids
from tests.support.terminal import PIXEL

WITH_SECRET = "$ deploy --password hunter22x\n" + logs.missing_module()


def picture_of(text):
    return PIXEL + text.encode()


@pytest.fixture
def ocr(visitor, monkeypatch):
    monkeypatch.setattr(engine, "is_installed", lambda: True)
    monkeypatch.setattr(engine, "recognise", lambda file: file.read()[len(PIXEL) :].decode())


@pytest.fixture
def case(helper, worker):
    case = helper.resolve(logs.missing_module(), "Install PyYAML.")
    worker.run()
    return case


def ask_with_picture(person, text, **fields):
    picture = person.upload(picture_of(text), "shot.png")
    thread = person.ask("The error is as follows", attachments=[picture["id"]], **fields)
    return thread, f"attachments/{picture['id']}/"


@pytest.mark.parametrize("kind", ["image/png", "image/webp", "application/octet-stream"])
def test_the_api_matches_a_picture(ocr, visitor, case, kind):
    found = visitor.post_raw("match/", picture_of(WITH_SECRET), content_type=kind)
    assert (ids(found["matches"]), found["matches"][0]["verdict"]) == ([case["id"]], "same")
    assert "--password <redacted-password>" in found["analysis"]["recognized_text"]


def test_the_home_page_matches_a_picture(ocr, visitor, case):
    file = SimpleUploadedFile("shot.png", picture_of(logs.missing_module()))
    page = visitor.browser.post("/", {"file": file}).text
    assert "Install PyYAML." in texts(page, ".finding")[0]
    assert "No module named" in form_fields(page, "#look-up")["text"]


def test_misread_letters_are_mended_by_the_sites_words(ocr, visitor, case):
    misread = "ModuIeNotFoundError：No modu1e named 'yam1'"
    found = visitor.post_raw("match/", picture_of(misread), content_type="image/png")
    assert found["analysis"]["recognized_text"] == "ModuleNotFoundError: No module named 'yaml'"


def test_a_picture_without_text_is_refused(ocr, visitor):
    assert "No text" in visitor.post_raw("analyze/", PIXEL, 400, "image/png")["detail"]


def test_visitors_may_have_few_pictures_read(ocr, visitor, settings):
    settings.RATE_LIMITS = {"anonymous-picture": 1}
    for status in (200, 429):
        visitor.post_raw("analyze/", picture_of("words"), status, "image/png")


def test_an_attached_picture_is_read_on_the_slow_queue(ocr, asker, worker, case):
    thread, picture = ask_with_picture(asker, logs.missing_module())
    worker.run(["celery"])
    assert asker.links(thread)["state"] == "pending"
    assert ids(settled_links(worker, asker, thread)["results"]) == [case["id"]]
    assert asker.get(picture)["recognized_text"] == logs.missing_module()
    assert thread["id"] in asker.search("yaml")
    assert "No module named" in texts(asker.page(thread["url"]), ".picture pre")[0]


def test_the_author_alone_is_warned_of_a_secret(ocr, visitor, asker, worker):
    thread, _picture = ask_with_picture(asker, WITH_SECRET)
    worker.run()
    assert asker.notifications() == [("secret-shown", thread["id"])]
    assert "seems to show a secret" in asker.page(thread["url"])
    assert "seems to show a secret" not in visitor.page(thread["url"])
    assert "hunter22x" not in visitor.page(thread["url"])


def test_a_corrected_text_replaces_the_cause_and_the_words(ocr, asker, worker):
    thread, picture = ask_with_picture(asker, logs.missing_module("yarnl"))
    worker.run()
    asker.patch(picture, recognized_text=logs.DISK_FULL)
    worker.run()
    assert (asker.search("yarnl"), asker.search("archive")) == ([], [thread["id"]])
    assert "No space left" in texts(asker.page(thread["url"]), ".cause")[0]


def test_a_stale_correction_keeps_both_texts(ocr, asker, maintainer, worker):
    _thread, picture = ask_with_picture(asker, "first")
    worker.run()
    fields = form_fields(asker.page(f"/{picture}text/"))
    maintainer.patch(picture, recognized_text="second")
    response = asker.browser.post(f"/{picture}text/", fields | {"text": "third"})
    assert form_fields(response.text)["text"] == "third"
    assert asker.get(picture)["recognized_text"] == "second"


def test_a_purge_takes_a_secret_from_the_text_for_good(ocr, asker, admin, worker):
    thread, picture = ask_with_picture(asker, "on host nightjar7")
    worker.run()
    admin.post(f"threads/{thread['id']}/purge/", secret="nightjar7")
    worker.run()
    assert "nightjar7" not in asker.get(picture)["recognized_text"]
    assert asker.search("nightjar7") == []


def test_removing_a_picture_removes_its_words(ocr, asker, worker):
    _thread, picture = ask_with_picture(asker, logs.DISK_FULL)
    worker.run()
    asker.delete(picture)
    worker.run()
    assert asker.search("archive") == []


def test_older_pictures_are_read_once_the_extra_is_installed(request, asker, worker):
    thread, _picture = ask_with_picture(asker, logs.DISK_FULL)
    worker.run()
    request.getfixturevalue("ocr")
    tasks.catch_up()
    worker.run()
    assert asker.search("archive") == [thread["id"]]


class TestWithoutTheExtra:
    def test_the_api_says_how_to_install_it(self, visitor):
        assert '".[ocr]"' in visitor.post_raw("match/", PIXEL, 415, "image/png")["detail"]

    def test_the_home_page_asks_for_the_text(self, visitor):
        page = visitor.browser.post("/", {"file": BytesIO(PIXEL)}).text
        assert "Paste the text instead" in page

    def test_a_question_with_only_a_picture_asks_for_the_text(self, asker, worker):
        thread, _picture = ask_with_picture(asker, "")
        settled_links(worker, asker, thread)
        assert "Paste the error as text" in asker.page(thread["url"])


def box(text, row, column=0):
    return Box(text, 10 * column, 20 * row, 10 * (column + len(text)), 20 * row + 18)


def test_boxes_in_one_row_are_joined_from_the_left():
    boxes = [box("failed", 0, 6), box("next", 1, 2), box("build", 0)]
    assert text_from(boxes, 800) == "build failed\n  next\n"


def test_a_row_that_reaches_the_edge_goes_on_in_the_next():
    boxes = [box("x" * 47 + "Mod", 0), box("uleError", 1), box("done", 2)]
    assert text_from(boxes, 510) == "x" * 47 + "ModuleError\ndone\n"


def test_the_longest_row_of_a_wide_window_is_not_wrapped():
    assert text_from([box("x" * 50, 0), box("done", 1)], 900) == "x" * 50 + "\ndone\n"


def test_a_secret_is_masked_though_its_name_was_misread(ocr, visitor):
    picture = picture_of("$ export API_T0KEN=x7Kp2mQv9Rt4Wz8n")
    assert "x7Kp" not in visitor.post_raw("analyze/", picture, 200, "image/png")["recognized_text"]
