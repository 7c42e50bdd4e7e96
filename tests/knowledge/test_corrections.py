import json
from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command

from kb.models import Diagnosis
from kb.pipeline import indexing
from tests.support import logs
from tests.support.people import ids

QUIET_CAUSE = "2026-02-01 03:00:01 INFO using the settings cached on the build host"
TEXT = f"Ubuntu 22.04\n{QUIET_CAUSE}\n\n{logs.missing_module()}"


def analysis_of(person, thread):
    return person.get(f"threads/{thread['id']}/analysis/")["analysis"]


def mark(person, thread, line, status=202, **more):
    question = person.get(f"threads/{thread['id']}/posts/")["results"][0]
    cause = {"post": question["id"], "line": line}
    return person.patch(f"threads/{thread['id']}/analysis/", status, cause=cause, **more)


@pytest.mark.parametrize(
    "line", ["I think that my licence ran out.", "### 许可证过期了", "- [x] The licence is old"]
)
def test_a_line_of_prose_can_be_marked(asker, worker, line):
    thread = asker.ask(f"{line}\n\n{logs.DISK_FULL}")
    mark(asker, thread, 1)
    worker.run()
    cause = analysis_of(asker, thread)["causes"][0]
    assert (cause["line"], cause["marked"]) == (1, True)
    assert cause["text"] in line


def test_marking_any_line_relinks_the_thread(asker, helper, worker):
    by_guess = helper.resolve(logs.missing_module(home="/opt"))
    by_mark = helper.resolve(f"{QUIET_CAUSE}\n{logs.DISK_FULL}")
    mark(helper, by_mark, 1)
    thread = asker.ask(TEXT)
    assert analysis_of(asker, thread) is None
    worker.run()
    assert ids(asker.links(thread)["results"])[0] == by_guess["id"]

    assert mark(asker, thread, 2)["state"] == "pending"
    worker.run()
    (cause,) = analysis_of(asker, thread)["causes"]
    assert cause["text"] == QUIET_CAUSE.split("INFO ")[1]
    assert cause["marked"] is True
    assert cause["confidence"] == 1
    assert [
        link["thread"]["id"] for link in asker.links(thread)["results"] if link["verdict"] == "same"
    ] == [by_mark["id"]]
    assert "ana corrected the analysis" in asker.page(thread["url"])

    asker.patch(f"threads/{thread['id']}/analysis/", 202, cause=None)
    worker.run()
    assert ids(asker.links(thread)["results"])[0] == by_guess["id"]


def test_a_line_marked_in_a_reply_is_what_the_answer_fixes(asker, helper, worker):
    thread = asker.resolve(logs.missing_module())
    reply = helper.reply(thread, logs.DISK_FULL)
    asker.browser.post(f"{thread['url']}mark/", {"post": reply["id"], "line": 2})
    worker.run()
    assert asker.matches(logs.DISK_FULL)[0]["answer"]["id"] == thread["accepted_post"]


def test_category_and_environment_are_corrected_one_by_one(asker, maintainer, worker):
    thread = asker.ask(TEXT)
    for change, category, environment in [
        ({"category": "input"}, "input", {"os": "Ubuntu 22.04"}),
        ({"environment": {"chip": "RK3588", "os": ""}}, "input", {"chip": "RK3588"}),
        (
            {"category": None, "environment": {"os": None}},
            "environment",
            {"chip": "RK3588", "os": "Ubuntu 22.04"},
        ),
    ]:
        maintainer.patch(f"threads/{thread['id']}/analysis/", 202, **change)
        worker.run()
        analysis = analysis_of(asker, thread)
        assert analysis["category"] == category
        assert analysis["causes"][0]["category"] == category
        assert analysis["environment"] == environment


def test_the_form_corrects_and_undoes(asker, worker):
    thread = asker.ask(TEXT)
    worker.run()
    before = analysis_of(asker, thread)
    page = f"{thread['url']}correct/"
    assert 'value="Ubuntu 22.04"' in asker.page(page)
    form = {
        "post": before["causes"][0]["post"],
        "category": "device",
        "chip": "RK3588",
        "os": "Ubuntu 22.04",
    }
    refused = asker.browser.post(page, form | {"line": 3}).text
    assert "Line 3 is blank" in refused
    assert 'value="RK3588"' in refused
    asker.browser.post(page, form | {"line": 2})
    worker.run()
    after = analysis_of(asker, thread)
    assert after["causes"][0]["line"] == 2
    assert after["category"] == "device"
    assert after["environment"]["chip"] == "RK3588"
    asker.browser.post(page, {"reset": ""})
    worker.run()
    assert analysis_of(asker, thread) == before


def test_an_outsider_cannot_correct_an_analysis(visitor, asker, helper):
    thread = asker.ask(TEXT)
    mark(visitor, thread, 2, 401)
    mark(helper, thread, 2, 403)
    helper.page(f"{thread['url']}correct/", 403)
    events = asker.get(f"threads/{thread['id']}/events/")["results"]
    assert [event["kind"] for event in events] == ["opened"]


def test_bad_corrections_are_refused(asker):
    thread = asker.ask(TEXT)
    other = asker.reply(asker.ask("another"), "reply")
    path = f"threads/{thread['id']}/analysis/"
    for line in (0, 3, 99, 10**30):
        assert "cause" in mark(asker, thread, line, 400, category="input")["fields"]
    asker.patch(path, 400, cause={"post": other["id"], "line": 1})
    for body in (
        {},
        {"category": "bad luck"},
        {"environment": {"gpu": "x"}},
        {"environment": {"os": "x" * 81}},
    ):
        asker.patch(path, 400, **body)
    assert [event["kind"] for event in asker.get(f"threads/{thread['id']}/events/")["results"]] == [
        "opened"
    ]


def test_a_mark_follows_its_line_when_the_post_changes(maintainer, worker, tmp_path):
    def load(text):
        (tmp_path / "threads").write_text(
            json.dumps({"external_id": "1", "title": "T", "posts": [{"text": text}]})
        )
        call_command("import_threads", tmp_path / "threads")
        return maintainer.get("threads/")["results"][0]

    mark(maintainer, load(TEXT), 2)
    cause = analysis_of(maintainer, load("An added line\n" + TEXT))["causes"][0]
    assert cause["line"] == 3
    assert cause["marked"] is True


def test_reanalyze_resumes_and_keeps_corrections(asker, worker, capsys):
    threads = [asker.resolve(TEXT) for _ in range(3)]
    mark(asker, threads[0], 2, category="device")
    worker.run()
    before = [analysis_of(asker, thread) for thread in threads]
    Diagnosis.objects.update(analyzer_version="0.old", environment={})
    call_command("setup")
    assert "another analyser version: 3" in capsys.readouterr().out

    def stop_after_one(thread):
        if indexing.outdated_threads().count() < 3:
            raise KeyboardInterrupt
        refresh(thread)

    refresh = indexing.refresh
    with (
        patch("kb.pipeline.indexing.refresh", stop_after_one),
        pytest.raises(CommandError, match="Run it again"),
    ):
        call_command("reanalyze")
    call_command("reanalyze")
    assert "2/2" in capsys.readouterr().err
    assert {asker.links(thread)["state"] for thread in threads} == {"pending"}
    worker.run()
    assert [analysis_of(asker, thread) for thread in threads] == before
    assert ids(asker.links(threads[1])["results"])[0] == threads[2]["id"]


def test_reanalyze_names_a_thread_that_fails_and_goes_on(asker):
    bad = asker.ask("poison")
    asker.ask(TEXT)
    read = indexing.read_thread
    with (
        patch(
            "kb.pipeline.indexing.read_thread",
            lambda thread: 1 / 0 if thread.pk == bad["id"] else read(thread),
        ),
        pytest.raises(CommandError, match=f"analysed: {bad['id']}"),
    ):
        call_command("reanalyze", "--no-progress")
    assert list(indexing.outdated_threads().values_list("pk", flat=True)) == [bad["id"]]
