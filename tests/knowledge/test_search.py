import pytest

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
    found = ["推理 报错", "多输入", "转om", "名单", "NAÏVE", "207001", "２０７００１", "MALLOC_FAIL", "pool_alloc.cc"]
    found += ["nearest neighbor", "resizenearestneighborv2", "ResizeNearest", "smaller batch", "[batch]"]
    assert {query: asker.search(query) for query in found} == {query: [thread["id"]] for query in found}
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
