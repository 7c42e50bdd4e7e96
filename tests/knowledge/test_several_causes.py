"""A thread may have several failures, and one failure may stand in several logs."""

import re

import pytest

from tests.support import logs
from tests.support.forms import form_fields, link_named
from tests.support.links import give_feedback
from tests.support.people import ids

MISSING = "ModuleNotFoundError: No module named 'yaml'"
NO_SPACE = "OSError: [Errno 28] No space left on device"
PROGRESS = "".join(f"[INFO] {word} ready\n" for word in ("disk", "net", "cache") * 30)


def traceback_of(error):
    return f'Traceback (most recent call last):\n  File "run.py", line 2, in <module>\n{error}\n'


def key_lines(page):
    return re.findall(r'class="line[^"]* key[^"]*".*?<code>(.*?)</code>', page)


class TestAPostWithTwoFailures:
    @pytest.fixture
    def fix_for_second(self, helper):
        return helper.resolve(traceback_of(NO_SPACE), "Free some space.")

    @pytest.fixture
    def thread(self, asker, fix_for_second, worker):
        thread = asker.ask(
            f"{traceback_of(MISSING)}\nThen I tried again:\n\n{traceback_of(NO_SPACE)}"
        )
        worker.run()
        causes = asker.get(f"threads/{thread['id']}/analysis/")["analysis"]["causes"]
        assert [cause["text"] for cause in causes] == [MISSING, NO_SPACE]
        return thread

    def same_cause(self, person, error):
        matches = person.matches(traceback_of(error))
        return [match for match in matches if match["verdict"] == "same"]

    def test_solved_it_is_credited_to_the_linked_failure(self, asker, thread, fix_for_second):
        give_feedback(asker, thread, fix_for_second, "solved")
        assert self.same_cause(asker, MISSING) == []
        (match,) = self.same_cause(asker, NO_SPACE)
        assert match["reasons"][0]["kind"] == "solved-elsewhere"

    def test_solved_it_on_an_unlike_thread_is_credited_to_neither(self, asker, helper, thread):
        give_feedback(asker, thread, helper.resolve("Rebuild the image"), "solved")
        assert self.same_cause(asker, MISSING) == []

    def test_compare_logs_faces_the_linked_failure(self, visitor, thread):
        page = visitor.page(link_named(visitor.page(thread["url"]), "Compare logs"))
        assert ["No space left" in line for line in key_lines(page)] == [True, True]

    def test_comparing_with_it_faces_the_shared_failure(self, visitor, thread, fix_for_second):
        question = visitor.posts(fix_for_second)[0]
        page = visitor.page(f"/logs/p{question['id']}/compare/?with={thread['id']}")
        assert ["No space left" in line for line in key_lines(page)] == [True, True]


class TestOneFailureInSeveralLogs:
    @pytest.fixture
    def files(self, asker, worker):
        files = [asker.upload(PROGRESS * times + traceback_of(MISSING))["id"] for times in (1, 2)]
        asker.ask(f"It stops with this:\n{traceback_of(MISSING)}", attachments=files)
        worker.run()
        return files

    def test_each_opens_at_its_own_line(self, visitor, files):
        assert 'data-focus="93"' in visitor.page(f"/logs/a{files[0]}/")
        assert 'data-focus="183"' in visitor.page(f"/logs/a{files[1]}/")

    def test_their_causes_face_each_other(self, visitor, files):
        page = visitor.page(f"/logs/a{files[0]}/compare/?with=a{files[1]}")
        assert ["No module named" in line for line in key_lines(page)] == [True, True]


@pytest.mark.parametrize("updates_after", [0, 3_000])
@pytest.mark.parametrize("view", ["/logs/a{0}/", "/logs/a{0}/compare/?with=a{0}"])
def test_a_cause_amid_progress_updates_is_shown(asker, worker, view, updates_after):
    def updates(count):
        return "".join(f"\rLoading shards: {number}/3000 [00:01<00:02]" for number in range(count))

    file = asker.upload(f"start\n{updates(3_000)}\r{NO_SPACE}{updates(updates_after)}\n")
    asker.ask("It stops.", attachments=[file["id"]])
    worker.run()
    assert "No space left on device" in asker.page(view.format(file["id"]))


class TestAMarkedLineThatHasMoved:
    LINES = "".join(f"[INFO] reading the {word} settings\n" for word in "abcdefghijklmnopq")

    @pytest.fixture
    def thread(self, asker):
        thread = asker.ask(self.LINES)
        cause = {"post": asker.posts(thread)[0]["id"], "line": 13}
        asker.patch(f"threads/{thread['id']}/analysis/", 202, cause=cause)
        return thread

    def add_three_lines(self, asker, thread):
        path = f"threads/{thread['id']}/posts/{asker.posts(thread)[0]['id']}/"
        asker.patch(path, text="one\ntwo\nthree\n" + self.LINES)

    def marked_line(self, asker, thread, worker):
        worker.run()
        return asker.get(f"threads/{thread['id']}/analysis/")["analysis"]["causes"][0]["line"]

    def test_stays_when_the_category_is_changed(self, asker, thread, worker):
        self.add_three_lines(asker, thread)
        form = form_fields(asker.page(thread["url"] + "correct/"))
        assert form["line"] == "16"
        asker.browser.post(thread["url"] + "correct/", form | {"category": "input"})
        assert self.marked_line(asker, thread, worker) == 16

    def test_stays_when_the_form_was_loaded_before_the_edit(self, asker, thread, worker):
        form = form_fields(asker.page(thread["url"] + "correct/"))
        self.add_three_lines(asker, thread)
        asker.browser.post(thread["url"] + "correct/", form | {"category": "input"})
        assert self.marked_line(asker, thread, worker) == 16

    def test_is_not_marked_anew_from_a_page_loaded_before_the_edit(self, asker, thread):
        form = {"post": asker.posts(thread)[0]["id"], "line": 5, "version": 1}
        self.add_three_lines(asker, thread)
        assert asker.browser.post(thread["url"] + "mark/", form).status_code == 409


class TestAPatternThatAnAttachedLogHolds:
    RULE = {"rule_kind": "pattern", "rule": "starting the (nightly|weekly) export"}

    @pytest.fixture
    def thread(self, asker, worker):
        thread = asker.ask("It stops.", attachments=[asker.upload(logs.DISK_FULL)["id"]])
        worker.run()
        return thread

    def test_shows_its_known_issue(self, maintainer, thread):
        article = maintainer.post("known-issues/", 201, title="Export", fix="Wait.", **self.RULE)
        assert ids(maintainer.links(thread)["known_issues"]) == [article["id"]]

    def test_is_in_the_preview(self, maintainer, thread):
        assert ids(maintainer.post("known-issues/preview/", **self.RULE)["threads"]) == [
            thread["id"]
        ]


def test_solved_it_is_not_credited_to_a_failure_beside_the_linked_one(asker, helper, worker):
    first = "RuntimeError: CUDA error: device-side assert triggered in kernel gather"
    target = helper.resolve(traceback_of(first))
    thread = asker.ask(traceback_of(first) + traceback_of(MISSING))
    worker.run()
    give_feedback(asker, thread, target, "solved")
    assert [m for m in asker.matches(traceback_of(MISSING)) if m["verdict"] == "same"] == []


def test_the_askers_log_in_a_reply_stands_in_for_a_question_without_one(asker, helper, worker):
    thread = asker.ask("Nightly export failed", title="Nightly")
    asker.reply(thread, traceback_of(NO_SPACE))
    answer = helper.reply(thread, "Free some space.")
    asker.post(f"threads/{thread['id']}/accept/", post=answer["id"])
    worker.run()
    assert helper.matches(traceback_of(NO_SPACE))[0]["answer"]["id"] == answer["id"]


def test_a_title_from_a_file_goes_with_the_file(asker, worker):
    file = asker.upload(traceback_of(MISSING))
    thread = asker.ask("", attachments=[file["id"]])
    worker.run()
    assert asker.get(f"threads/{thread['id']}/")["title"] == MISSING
    asker.delete(f"attachments/{file['id']}/")
    assert asker.get(f"threads/{thread['id']}/")["title"] == "Attached file"


@pytest.mark.parametrize(
    ("reply", "causes"),
    [
        ("A ticket has been created to track the investigation.", 0),
        ("No, that board is not supported at this time.", 0),
        ("ImportError: libpixel.so.3: cannot open shared object file", 1),
    ],
)
def test_a_short_reply_is_a_cause_only_if_a_program_wrote_it(asker, helper, worker, reply, causes):
    thread = asker.ask("How do I start the viewer?")
    helper.reply(thread, reply)
    worker.run()
    assert len(asker.get(f"threads/{thread['id']}/analysis/")["analysis"]["causes"]) == causes
