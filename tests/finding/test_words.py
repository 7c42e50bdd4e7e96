"""Finding a thread from the other language, from part of the words, and despite a typo."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from kb.search.glossary import glossary
from tests.support import logs
from tests.support.pages import texts
from tests.support.people import ids


@pytest.fixture
def posted(asker, worker):
    def posted(text, **fields):
        thread = asker.resolve(text, "See the manual.", **fields)
        worker.run()
        return thread["id"]

    return posted


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("模型训练到一半就失败了", "训练失败"),
        ("推理的时候会报错", "推理报错"),
        ("E40021: Failed to compile Op [Relay]", "40021"),
        ("The board is an Ascend910B", "910"),
        ("The card runs out of memory", "显存不足"),
        ("Steps to uninstall ROCm", "如何卸载 ROCm"),
        ("驱动卸载之后黑屏", "uninstalling drivers"),
    ],
)
def test_a_search_finds(visitor, posted, text, query):
    posted("Something else, 别的事情")
    wanted = posted(text)
    assert visitor.search(query) == [wanted]


def test_a_translated_word_is_highlighted(visitor, posted):
    posted("Steps to uninstall ROCm")
    assert texts(visitor.page("/threads/?q=卸载"), ".snippet mark") == ["uninstall"]


def test_a_phrase_is_not_translated(visitor, posted):
    posted("Steps to uninstall ROCm")
    assert visitor.search('"卸载"') == []


@pytest.mark.parametrize("name", ["model-load", '"Model load"', '"Model loading"', "模型加载"])
def test_a_category_is_known_by_its_names(visitor, asker, posted, name):
    thread = posted(logs.DISK_FULL)
    asker.patch(f"threads/{thread}/analysis/", 202, category="model-load")
    posted("Another")
    assert visitor.search(f"category:{name}") == [thread]


def test_unsolved_covers_every_status_that_waits(asker, maintainer, posted):
    waiting = maintainer.edit(asker.ask("Words"), status="needs-info")
    posted("Words")
    assert asker.search("status:unsolved") == [waiting["id"]]


def test_threads_with_most_words_come_apart_and_say_what_they_lack(visitor, posted):
    most = posted("The walrus ate a herring")
    posted("A lone walrus")
    found = visitor.get("search/", q="walrus herring zeppelin")
    assert found["results"] == []
    assert [(hit["thread"]["id"], hit["missing"]) for hit in found["partial"]] == [
        (most, ["zeppelin"])
    ]
    (section,) = texts(visitor.page("/threads/?q=walrus+herring+zeppelin"), "#partial")
    assert "Lacks: zeppelin" in section


def test_a_private_thread_is_no_partial_result(visitor, posted):
    posted("The walrus ate a herring", private=True)
    assert visitor.get("search/", q="walrus herring zeppelin")["partial"] == []


@pytest.mark.parametrize("typo", ["libary", "librrary", "lirbary", "librery"])
def test_one_slip_is_corrected(visitor, posted, typo):
    posted("The library is missing")
    found = visitor.get("search/", q=f"{typo} status:resolved")
    assert found["did_you_mean"] == "library status:resolved"


def test_the_page_shows_the_results_of_the_corrected_word(visitor, posted):
    posted("The library is missing")
    page = visitor.page("/threads/?q=libary")
    assert texts(page, "#spelling a") == texts(page, ".snippet mark") == ["library"]


def test_a_word_typed_in_lower_case_is_corrected_in_lower_case(visitor, posted):
    posted("Set LD_LIBRARY_PATH first")
    assert visitor.get("search/", q="libary")["did_you_mean"] == "library"


def test_no_private_word_is_offered(visitor, posted):
    posted("Project Nightjar", private=True)
    assert visitor.get("search/", q="nightjat")["did_you_mean"] is None


def test_a_word_of_ones_own_private_thread_is_not_corrected(asker, posted):
    posted("Project Nightjar", private=True)
    posted("The nightcar")
    assert asker.get("search/", q="nightjar")["did_you_mean"] is None


@pytest.mark.parametrize(
    "question", ["How do I uninstall the driver?", "怎么卸载驱动？", "how do I unistall the drivr"]
)
def test_a_question_is_matched_by_its_subject(visitor, posted, question):
    posted("How do I set the clock? How do I do the thing?", title="How do I set the clock")
    wanted = posted("Nothing removes it.", title="Uninstall driver")
    assert ids(visitor.matches(question))[0] == wanted


@pytest.fixture
def own_glossary(settings, tmp_path):
    settings.GLOSSARY_FILE = tmp_path / "glossary.toml"
    glossary.cache_clear()
    yield settings.GLOSSARY_FILE
    glossary.cache_clear()


def test_a_site_extends_the_glossary(visitor, posted, own_glossary):
    own_glossary.write_text('[terms]\r\n"海象" = "walrus"\r\n', "utf-8-sig")
    wanted = posted("The walrus will not install")
    assert visitor.search("海象安装") == [wanted]


def test_a_broken_glossary_names_its_fault(own_glossary):
    own_glossary.write_text('[terms]\n"海象" = 7\n', "utf-8")
    with pytest.raises(ImproperlyConfigured, match=r"terms\.海象"):
        glossary()
