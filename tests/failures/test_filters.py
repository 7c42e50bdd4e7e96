"""Lists and search are narrowed by what the analysis found."""

import pytest

from tests.support import logs
from tests.support.failures import on
from tests.support.forms import form_fields
from tests.support.people import ids


@pytest.fixture
def threads(asker, worker):
    made = [
        asker.ask(on("ROCm 6.4.1 on gfx1100")),
        asker.ask(on("ROCm 6.40.0 on gfx90a")),
        asker.ask(on("CANN 8.0.RC1, Python 3.10", logs.DISK_FULL)),
    ]
    worker.run()
    return ids(made)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("version", "6.4.1", [0]),
        ("version", "6.4", [0]),
        ("version", "v6", [0, 1]),
        ("version", "rocm-6.4", [0]),
        ("version", "CANN 6.4", []),
        ("version", "4.1", []),
        ("version", "8.0.rc1", [2]),
        ("version", "%", []),
        ("chip", "GFX1100", [0]),
        ("toolchain", "rocm", [0, 1]),
        ("category", "shape", []),
    ],
)
def test_a_filter_gives_the_same_threads_everywhere(visitor, threads, name, value, expected):
    wanted = [threads[index] for index in expected]
    assert sorted(ids(visitor.get("threads/", **{name: value})["results"])) == wanted
    assert sorted(visitor.search(f'{name}:"{value}"')) == wanted
    page = visitor.browser.get("/threads/", {name: value}).text
    assert [pk for pk in threads if f'href="/threads/{pk}/"' in page] == wanted


def test_one_exact_fact_is_compared_as_text(visitor, threads):
    assert ids(visitor.get("threads/", environment="python:3.10")["results"]) == threads[2:]
    assert visitor.get("threads/", environment="python:3.1")["results"] == []


@pytest.mark.parametrize(
    "query", ["failure=x", "failure=" + "9" * 30, "environment=a:b", "outcome=x", "category=x"]
)
def test_a_wrong_value_is_refused(visitor, query):
    visitor.get(f"threads/?{query}", 400)
    visitor.page(f"/threads/?{query}", 400)


def test_search_wants_a_failures_number(visitor):
    assert "failure:12" in visitor.get("search/", 400, q="failure:disk")["detail"]


def test_the_form_keeps_a_filter_that_a_link_set(visitor):
    assert form_fields(visitor.page("/threads/?failure=3"))["failure"] == "3"
