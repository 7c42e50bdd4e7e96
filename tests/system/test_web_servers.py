"""The API's main paths, under each of the two web servers."""

import json
import shlex

import pytest
import requests

from tests.support import logs
from tests.support.people import ids
from tests.support.services import eventually
from tests.support.site import Site
from tests.system.test_production import COMPOSE


@pytest.fixture(scope="module", params=["waitress", "gunicorn"])
def call(request, tmp_path_factory):
    def call(method, path, status=200, **options):
        response = session.request(method, f"{site.url}/api/v1/{path}", timeout=60, **options)
        assert response.status_code == status, response.text[:500]
        return response

    site = Site(tmp_path_factory.mktemp("site"), DEJALOG_MAX_POST_BYTES="100000")
    case = {"title": "Old", "status": "resolved", "posts": [{"text": logs.missing_header()}]}
    (site.folder / "old.jsonl").write_text(json.dumps(case))
    site.run("import_threads", "old.jsonl")
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Bearer {site.token('ana')}"
    gunicorn = COMPOSE["web"]["command"].replace("0.0.0.0:8000", f"127.0.0.1:{site.port}")
    with site.serving() if request.param == "waitress" else site.start(*shlex.split(gunicorn)):
        eventually(lambda: site.get("/healthz"))
        yield call


def in_chunks(body, content_type="application/json"):
    data = (body if isinstance(body, str) else json.dumps(body)).encode()
    return {"data": iter([data[:9], data[9:]]), "headers": {"Content-Type": content_type}}


def test_a_thread_is_opened_answered_and_resolved(call):
    path = f"threads/{call('POST', 'threads/', 201, json={'text': 'Words'}).json()['id']}/"
    answer = call("POST", path + "posts/", 201, json={"text": "清理旧的归档。"}).json()
    call("POST", path + "accept/", json={"post": answer["id"]})
    assert call("GET", path + "fix/").json()["fix"]["excerpt"] == "清理旧的归档。"


def test_a_file_comes_back_as_it_was_sent(call):
    file = call("POST", "attachments/", 201, files={"file": ("a.log", logs.DISK_FULL)}).json()
    assert call("GET", f"attachments/{file['id']}/content/").text == logs.DISK_FULL


def test_a_chunked_log_is_matched(call):
    found = call("POST", "match/", **in_chunks(logs.missing_header(home="/ci"), "text/plain"))
    assert ids(found.json()["matches"]) == [1]


def test_a_chunked_change_is_made(call):
    thread = call("POST", "threads/", 201, **in_chunks({"text": "Words"})).json()
    changed = call("PATCH", f"threads/{thread['id']}/", **in_chunks({"title": "Renamed"}))
    assert changed.json()["title"] == "Renamed"


def test_a_chunked_body_is_held_to_the_limit(call):
    call("POST", "threads/", 413, **in_chunks({"text": "x" * 2_000_000}))


def test_the_longest_search_is_taken_and_may_be_the_referrer(call):
    found = call("GET", "search/", params={"q": "训练失败" * 5_000})
    call("GET", "me/", headers={"Referer": found.url})
