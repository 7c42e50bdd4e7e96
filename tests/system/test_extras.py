"""The real recogniser, the real embedding model, and pgvector."""

import json
from contextlib import ExitStack

import psycopg
import pytest
import requests

from tests.support import logs, services
from tests.support.embeddings import MODEL, embeddings
from tests.support.people import ids
from tests.support.site import Site
from tests.support.stand_in import stand_in
from tests.support.terminal import screenshot

pytestmark = pytest.mark.slow


def import_titles(site, titles, **fields):
    records = [
        {"external_id": title, "title": title, "status": "resolved", **fields}
        | {"posts": [{"author": "ana", "text": title}]}
        for title in titles
    ]
    (site.folder / "old.jsonl").write_text("\n".join(map(json.dumps, records)))
    done = site.run("import_threads", "old.jsonl", timeout=600)
    assert (done.returncode, "cannot be found" in done.stderr) == (0, False), done.stderr


@pytest.fixture(scope="module")
def site_with_cases(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("pictures"))
    site.key = site.token("ana")
    with site.serving():
        site.resolve(site.key, logs.DISK_FULL, "Prune.")
        site.case = site.resolve(site.key, logs.missing_header(), "Install libssl-dev.")
        yield site


def send_picture(site, data):
    headers = {"Content-Type": "image/png"}
    return requests.post(f"{site.url}/api/v1/match/", data, headers=headers, timeout=120)


@pytest.mark.parametrize("dark", [False, True])
def test_a_wrapped_screenshot_finds_its_case(site_with_cases, dark):
    picture = screenshot("编译失败\n" + logs.missing_header(home="/ci"), dark=dark, columns=60)
    found = send_picture(site_with_cases, picture).json()
    assert "编译失败" in found["analysis"]["recognized_text"]
    assert "'openssl/ssl.h' file not found" in found["analysis"]["causes"][0]["text"]
    assert ids(found["matches"])[0] == site_with_cases.case["id"]
    assert found["matches"][0]["verdict"] == "same"


def test_a_cut_off_picture_is_refused(site_with_cases):
    response = send_picture(site_with_cases, screenshot(logs.DISK_FULL)[:500])
    assert (response.status_code, "damaged" in response.text) == (400, True)


def test_a_real_model_finds_a_case_across_languages(tmp_path):
    site = Site(
        tmp_path,
        DEJALOG_EMBEDDING_MODEL="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        HF_HOME=services.MODEL_CACHE,
    )
    titles = ["The cooler makes a loud noise", "Invoices have the wrong date", "Fonts look blurry"]
    import_titles(site, titles)
    token = site.token("ana")
    with site.serving():
        found = site.api(token, "match/", {"text": "散热器声音太吵"})["matches"]
    assert found[0]["thread"]["title"] == titles[0]


@pytest.mark.needs("pgvector")
def test_pgvector_indexes_the_vectors_and_private_ones_crowd_out_none(tmp_path):
    with ExitStack() as running:
        database = running.enter_context(services.postgres(program="pgvector"))
        server = running.enter_context(stand_in(embeddings))
        model = {"DEJALOG_EMBEDDING_MODEL": MODEL, "DEJALOG_EMBEDDING_URL": server.url}
        site = Site(tmp_path, DATABASE_URL=database, **model)
        import_titles(site, ["It whirrs and whirrs, a walrus"])
        import_titles(site, [f"It whirrs {number}" for number in range(420)], private=True)
        tokens = [site.token("bo"), site.token("mei", "--role", "admin")]
        with site.serving():
            outside, inside = (site.api(one, "search/?q=noisy")["results"] for one in tokens)
        with psycopg.connect(database) as connection:
            (index,) = connection.execute("SELECT to_regclass('kb_embedding_nearest_4')").fetchone()
    assert index
    assert [hit["thread"]["private"] for hit in outside] == [False]
    assert [hit["thread"]["private"] for hit in inside] == [True] * 10
