import pytest
from django.contrib.auth.models import AnonymousUser

from kb.search.query import Query
from tests.support import logs
from tests.support.people import ids

TEXT = """模型转om之后推理报错，是个多输入网络
E RKNN: status RKNN_ERR_MALLOC_FAIL (207001) in ResizeNearestNeighborV2 at pool_alloc.cc:88
"""


def test_one_tokenizer_serves_index_and_query(asker, worker):
    thread = asker.ask(TEXT, title="Naïve 白名单 check")
    asker.reply(thread, "Try a smaller batch.")
    asker.ask(logs.DISK_FULL)
    worker.run()
    found = [
        "推理 报错",
        "多输入",
        "转om",
        "名单",
        "NAÏVE",
        "207001",
        "２０７００１",
        "MALLOC_FAIL",
        "pool_alloc.cc",
    ]
    found += [
        "nearest neighbor",
        "resizenearestneighborv2",
        "ResizeNearest",
        "smaller batch",
        "[batch]",
    ]
    assert {query: asker.search(query) for query in found} == {
        query: [thread["id"]] for query in found
    }
    for query in ["推理 nightly", "输出", "20700", "%", "'; DROP TABLE kb_posting; --"]:
        assert asker.search(query) == []


def test_the_snippet_shows_the_words_from_the_middle_of_a_long_log(asker, worker):
    filler = "[INFO] all quiet on this node\n" * 10_000
    asker.ask(f"{filler}[INFO] calibration table rebuilt\n{filler}", title="Slow start")
    worker.run()
    (hit,) = asker.get("search/", q="calibration")["results"]
    assert hit["snippet"].startswith("[INFO] calibration table rebuilt")


@pytest.mark.parametrize("title_first", [True, False])
def test_a_title_outranks_a_mention(asker, worker, title_first):
    for title in ["Quantization", "Other"][:: 1 if title_first else -1]:
        asker.ask("A question that mentions quantization once.", title=title)
    worker.run()
    assert asker.get("search/", q="quantization")["results"][0]["thread"]["title"] == "Quantization"


def test_results_come_in_pages(asker, worker):
    threads = [asker.ask("common words") for _ in range(21)]
    worker.run()
    first = asker.get("search/", q="common")
    second = asker.get(first["next"].split("/api/v1/")[1])
    assert sorted(ids(first["results"] + second["results"])) == ids(threads)
    assert second["next"] is None


@pytest.fixture
def libraries(asker, worker):
    """Two threads with the same words, in order and jumbled."""
    ordered = asker.ask("The shared\n  libraries failed 模型 加载")
    jumbled = asker.ask("A library that is shared")
    worker.run()
    return ordered, jumbled


def test_words_match_by_their_stems_in_any_order(asker, libraries):
    assert sorted(asker.search("library sharing")) == ids(libraries)


def test_a_phrase_matches_only_in_order(asker, libraries):
    ordered, _jumbled = libraries
    for query in ['"shared libraries"', "“Ｓhared libraries” fails", '"模型 加载"']:
        assert asker.search(query) == [ordered["id"]]


def test_the_words_found_are_highlighted(asker, libraries):
    (hit,) = asker.get("search/", q="library fails")["results"]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["libraries failed"]


def test_filters_work_in_the_box_and_as_parameters(asker, helper, worker):
    wanted = helper.resolve("common RK3588 rknn\n" + logs.missing_module(), labels=["new board"])
    other = asker.ask("common words")
    worker.run()
    filters = {
        "status": "resolved",
        "label": "New board",
        "toolchain": "rknn",
        "category": "environment",
    }
    for name, value in (filters | {"chip": "rk3588", "author": "bo"}).items():
        assert (
            asker.search(f'common {name}:"{value}"')
            == asker.search(f'{name}:"{value}"')
            == [wanted["id"]]
        )
        assert ids(asker.get("search/", q="common", **{name: value})["results"]) == [wanted["id"]]
    assert sorted(asker.search("author:bo author:ana")) == ids([wanted, other])
    assert asker.search("author:ana status:resolved") == []


def test_a_bad_filter_names_the_valid_values(asker):
    assert "must be one of open" in asker.get("search/", 400, q="status:solved")["detail"]
    assert "must be one of open" in asker.page("/search/?q=status:solved", 400)


def test_a_whole_log_becomes_a_match(asker, worker):
    earlier = asker.resolve(logs.missing_header(), "Install libssl-dev.")
    worker.run()
    log = logs.missing_header(home="/elsewhere", pid=9) + "status:500"
    assert asker.search(log) == asker.search(log.replace("\n", " ")) == [earlier["id"]]
    assert "Install libssl-dev." in asker.browser.get("/search/", {"q": log}).text


def test_ids_do_not_crowd_a_late_word_out_of_the_index(asker, worker):
    thread = asker.ask(
        "".join(f"[INFO] 0x{number:x}\n" for number in range(60_000)) + "[INFO] recalibrated"
    )
    worker.run()
    assert asker.search("recalibrated") == [thread["id"]]


def test_paging_reaches_every_thread_past_those_ranked_together(asker, worker, monkeypatch):
    monkeypatch.setattr("kb.search.words.PAGE_SIZE", 2)
    monkeypatch.setattr("kb.search.words._RANKED_TOGETHER", 4)
    threads = [asker.ask("quokka " * (1 + number % 3) + "other words")["id"] for number in range(9)]
    worker.run()
    pages = [asker.get("search/", q="quokka", page=number) for number in range(1, 6)]
    assert sorted(hit["thread"]["id"] for page in pages for hit in page["results"]) == threads
    assert [bool(page["next"]) for page in pages] == [True] * 4 + [False]


def test_a_stored_flood_of_combining_marks_is_found_by_its_words(asker, worker):
    thread = asker.ask("Linker x" + "\u0301\u0316" * 30_000 + " overflow", title="Odd text")
    worker.run()
    (hit,) = asker.get("search/", q="overflow")["results"]
    assert hit["thread"]["id"] == thread["id"]
    assert hit["snippet"] == "Linker x" + "\u0316" * 15 + "\u0301" * 15 + " overflow"


def test_a_snippet_starts_at_the_right_place_after_wide_characters(asker, worker):
    asker.ask("这是一段很长的说明。" * 100 + "\nThe Linker stops.", title="Odd text")
    worker.run()
    (hit,) = asker.get("search/", q="linker")["results"]
    assert hit["snippet"] == "The Linker stops."


def test_a_flood_of_phrases_is_matched_as_a_log():
    assert not Query.parse('"-" ' * 50, AnonymousUser()).is_log
    assert Query.parse('"-" ' * 51, AnonymousUser()).is_log
