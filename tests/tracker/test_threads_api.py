import pytest

from tests.support import logs
from tests.support.people import ids


def test_a_new_thread_is_open_public_and_has_tidy_labels(asker):
    thread = asker.ask(logs.missing_module(), title="导入失败", labels=["CI", " ci ", "python"])
    path = f"threads/{thread['id']}/"
    assert thread == asker.get(path)
    assert thread["title"] == "导入失败"
    assert thread["status"] == "open"
    assert thread["labels"] == ["ci", "python"]
    assert thread["external_id"] is None
    assert thread["accepted_post"] is None
    assert thread["private"] is False
    assert "导入失败" in asker.page(thread["url"])


def test_accepting_and_reopening_change_the_status_and_are_recorded(asker, helper):
    thread = asker.ask(logs.missing_module())
    path = f"threads/{thread['id']}/"
    answer = helper.reply(thread, "好的")
    resolved = asker.post(path + "accept/", post=answer["id"])
    assert resolved["status"] == "resolved"
    assert resolved["accepted_post"] == answer["id"]
    reopened = asker.post(path + "reopen/", reason="It came back.")
    assert reopened["status"] == "open"
    assert reopened["accepted_post"] is None

    posts = helper.get(path + "posts/")["results"]
    assert [(post["author"], post["text"]) for post in posts] == [
        ("ana", logs.missing_module()),
        ("bo", "好的"),
    ]
    assert [
        (event["kind"], event["actor"], event["reason"])
        for event in helper.get(path + "events/")["results"]
    ] == [
        ("opened", "ana", ""),
        ("replied", "bo", ""),
        ("accepted", "ana", ""),
        ("reopened", "ana", "It came back."),
    ]


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ("\n\n  indented\r\nand trailing  \n", "\n\n  indented\r\nand trailing  \n"),
        ("before\0after", "before␀after"),
        ("half \ud83d pair", "half \ufffd pair"),
    ],
)
def test_text_is_stored_as_sent_where_a_database_allows(asker, sent, stored):
    thread = asker.ask(sent, title=sent, labels=[sent])
    asker.reply(thread, sent)
    assert [post["text"] for post in asker.get(f"threads/{thread['id']}/posts/")["results"]] == [
        stored,
        stored,
    ]


def test_a_title_comes_from_the_first_line_or_else_from_the_cause(asker, worker):
    headed = asker.ask("模型加载失败\n" + logs.missing_module())
    bare = asker.ask(logs.missing_module())
    worker.run()
    assert asker.get(f"threads/{headed['id']}/")["title"] == "模型加载失败"
    assert (
        asker.get(f"threads/{bare['id']}/")["title"]
        == "ModuleNotFoundError: No module named 'yaml'"
    )


def test_a_title_alone_is_a_question(asker):
    assert asker.ask("", title="\x1b[32mWhich driver?\x1b[0m")["title"] == "Which driver?"


def test_only_a_reply_of_the_same_thread_can_be_accepted(asker):
    thread = asker.ask("first")
    other = asker.ask("second")
    question = asker.get(f"threads/{thread['id']}/posts/")["results"][0]
    for post in (question["id"], asker.reply(other, "elsewhere")["id"], 10**30):
        assert "post" in asker.post(f"threads/{thread['id']}/accept/", 400, post=post)["fields"]
    assert asker.get(f"threads/{thread['id']}/")["status"] == "open"


def test_accepting_twice_records_one_event(asker):
    thread = asker.resolve("question")
    asker.post(f"threads/{thread['id']}/accept/", post=thread["accepted_post"])
    assert [
        event["kind"] for event in asker.get(f"threads/{thread['id']}/events/")["results"]
    ].count("accepted") == 1


def test_an_open_thread_cannot_be_reopened(asker):
    assert asker.post(f"threads/{asker.ask('question')['id']}/reopen/", 409)["code"] == "conflict"


def test_threads_are_filtered_by_status_label_author_and_external_id(asker, helper):
    resolved = asker.resolve("one")
    labelled = helper.ask("two", labels=["atc"])
    assert ids(asker.get("threads/", status="resolved")["results"]) == [resolved["id"]]
    assert ids(asker.get("threads/", label="ATC")["results"]) == [labelled["id"]]
    assert ids(asker.get("threads/", author="bo")["results"]) == [labelled["id"]]
    assert asker.get("threads/", external_id="none")["results"] == []


def test_threads_are_filtered_by_privacy(asker):
    asker.ask("public")
    secret = asker.ask("three", private=True)
    assert ids(asker.get("threads/", private="true")["results"]) == [secret["id"]]
    assert secret["id"] not in ids(asker.get("threads/", private="false")["results"])


def test_a_bad_filter_is_named(asker):
    assert "private" in asker.get("threads/", 400, private="maybe")["fields"]
    assert "status" in asker.get("threads/", 400, status="solved")["fields"]


def test_threads_are_filtered_by_when_they_were_updated(asker):
    old = asker.ask("one")
    new = asker.ask("two")
    assert ids(asker.get("threads/", updated_since=new["updated_at"])["results"]) == [new["id"]]
    asker.reply(old, "news")
    assert len(asker.get("threads/", updated_since=new["updated_at"])["results"]) == 2
    assert asker.get("threads/", updated_since="4000-01-01T00:00:00+17:22")["results"] == []
    for odd in ("yesterday", "0001-01-01T00:00:00+08:00"):
        asker.get("threads/", 400, updated_since=odd)


def test_paging_neither_skips_nor_repeats_while_people_post(asker):
    earlier = [asker.ask(f"question {number}")["id"] for number in range(5)]
    page = asker.get("threads/", limit=2)
    seen = ids(page["results"])
    while page["next"]:
        asker.ask("a newer question")
        page = asker.get(page["next"].split("/api/v1/")[1])
        seen += ids(page["results"])
    assert seen == earlier[::-1]


def test_a_list_takes_the_same_queries_at_any_length(asker, django_assert_num_queries):
    for number in range(8):
        asker.resolve("question", labels=[f"label-{number}"])
    with django_assert_num_queries(3):
        asker.get("threads/")
