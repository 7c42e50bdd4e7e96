"""Matching and search by meaning, through an OpenAI-compatible server."""

import json
import threading

import pytest
from django.core.management import CommandError, call_command

from kb import tasks
from kb.meaning import asking
from kb.models import Embedding
from tests.support import logs
from tests.support.embeddings import MODEL, embeddings
from tests.support.links import settled_links
from tests.support.people import ids
from tests.support.stand_in import stand_in


@pytest.fixture
def server(visitor, settings, monkeypatch):
    monkeypatch.setattr(asking, "_asker", asking._Asker())
    monkeypatch.setattr(asking, "_REST_SECONDS", 0)
    with stand_in(lambda call: server.answer(call)) as server:
        server.answer = embeddings
        settings.EMBEDDING_URL = f"{server.url}/v1/embeddings"
        settings.EMBEDDING_MODEL = MODEL
        settings.EMBEDDING_KEY = "a-key"
        yield server


@pytest.fixture
def case(server, helper, worker):
    helper.resolve("The export crawls.")
    case = helper.resolve("The cooler whirrs all night.")
    worker.run()
    return case


def test_a_question_finds_a_case_that_shares_no_word(visitor, case, server):
    best = visitor.matches("太吵了")[0]
    assert (best["thread"]["id"], best["verdict"]) == (case["id"], "weak")
    assert best["reasons"][0]["kind"] == "similar-meaning"
    assert server.calls[-1].headers["Authorization"] == "Bearer a-key"


def test_a_posted_question_is_linked_by_meaning(asker, worker, case):
    thread = asker.ask("太吵了")
    settled_links(worker, asker, thread)
    page = asker.page(thread["url"])
    assert page.index("cooler whirrs") < page.index("export crawls")


def test_search_adds_threads_with_a_similar_meaning(visitor, case):
    (hit,) = visitor.get("search/", q="noisy")["results"]
    assert (hit["thread"]["id"], hit["by_meaning"]) == (case["id"], True)


def test_meaning_changes_no_verdict_or_probability(visitor, helper, worker, server, settings):
    helper.resolve("It is noisy.\n" + logs.missing_module("tomli"))
    helper.resolve("It crawls.\n" + logs.DISK_FULL)
    worker.run()

    def verdicts():
        best = visitor.matches("It is noisy.\n" + logs.missing_module())[0]
        return best["verdict"], best["probability"]

    with_model = verdicts()
    settings.EMBEDDING_MODEL = ""
    assert with_model == verdicts()


def test_a_private_thread_is_found_by_its_readers_alone(visitor, asker, worker, server):
    thread = asker.resolve("The cooler whirrs.", private=True)
    worker.run()
    assert (visitor.search("noisy"), visitor.matches("noisy")) == ([], [])
    assert asker.search("noisy") == [thread["id"]]


def test_an_edit_is_embedded_again_and_a_reply_is_not(helper, worker, server, case):
    server.calls.clear()
    helper.reply(case, "A walrus")
    worker.run()
    assert server.calls == []
    helper.patch(f"threads/{case['id']}/posts/{helper.posts(case)[0]['id']}/", text="A walrus")
    worker.run()
    assert helper.search("noisy") == []


def test_no_secret_or_log_is_sent_to_the_server(visitor, server):
    visitor.matches("It is noisy, and the login is password=hunter22x9\n\n" + logs.DISK_FULL)
    (sent,) = json.loads(server.calls[-1].body)["input"]
    assert "noisy" in sent
    assert "hunter22x9" not in sent
    assert "No space" not in sent


@pytest.mark.parametrize(
    ("answer", "reason"),
    [((503, "down"), "HTTP 503"), ("<html>", "holds no embeddings"), ({"data": []}, "")],
)
def test_a_broken_server_leaves_words_working_and_tells_the_admin(
    admin, asker, worker, server, answer, reason
):
    server.answer = lambda call: answer
    thread = asker.resolve("The export is noisy.")
    assert settled_links(worker, asker, thread)["state"] == "done"
    assert ids(asker.matches("noisy export")) == [thread["id"]]
    assert "meaning is not working" in admin.page("/")
    assert reason in admin.page("/")
    assert "meaning is not working" not in asker.page("/")
    assert "dejalog_embedding_backlog 1.0" in admin.api.get("/api/v1/metrics/").text


def test_a_hanging_server_is_not_waited_for(visitor, server, case):
    released = threading.Event()
    server.answer = lambda call: released.wait() and embeddings(call)
    try:
        assert ids(visitor.matches("cooler")) == [case["id"]]
    finally:
        released.set()
    assert "too long" in asking.last_fault()


def test_the_worker_catches_up_once_the_server_is_back(asker, worker, server):
    server.answer = lambda call: (503, "down")
    thread = asker.ask("The cooler whirrs.")
    worker.run()
    server.answer = embeddings
    tasks.catch_up()
    assert asker.search("noisy") == [thread["id"]]


def test_another_models_vectors_are_not_used_until_they_are_made_again(visitor, case, settings):
    settings.EMBEDDING_MODEL = "another"
    assert visitor.search("noisy") == []
    call_command("embed", "--no-progress")
    assert visitor.search("noisy") == [case["id"]]
    assert set(Embedding.objects.values_list("model", flat=True)) == {"another"}


def test_the_command_says_why_it_stopped(server, case, settings):
    settings.EMBEDDING_MODEL = "another"
    server.answer = lambda call: (401, "no")
    with pytest.raises(CommandError, match=r"yet: 2.*HTTP 401"):
        call_command("embed", "--no-progress")


def test_imported_threads_are_found_when_the_import_returns(visitor, server, tmp_path):
    record = {"external_id": "1", "title": "It whirrs", "posts": [{"author": "a", "text": "Hm."}]}
    (tmp_path / "old.jsonl").write_text(json.dumps(record))
    call_command("import_threads", tmp_path / "old.jsonl")
    assert len(visitor.search("noisy")) == 1
