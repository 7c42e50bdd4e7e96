"""The importers, against stand-ins that page, throttle and fail."""

import time

import pytest
from django.core.management import CommandError, call_command

from issues.models import Thread
from tests.support.stand_in import stand_in
from tests.transfer.services import comment, issue, statuses, texts

pytestmark = pytest.mark.usefixtures("waits")


def test_github(visitor, waits, monkeypatch, capsys):
    issues = [
        issue(
            1,
            1,
            "closed",
            state_reason="completed",
            comments=3,
            labels=[{"name": "Bug"}, "npu"],
            body="It fails.",
        ),
        issue(2, 2, pull_request={}),
        issue(3, 3, "closed", state_reason="not_planned"),
        issue(4, 4, "closed", state_reason="duplicate", comments=1),
        issue(5, 5, "closed", state_reason=None),
        issue(6, 6, "closed", state_reason="completed", labels=["stale"]),
        issue(7, 7, state_reason="reopened"),
    ]
    comments = {
        "1": [comment(n, f"reply {n}") for n in range(3)],
        "4": [comment(9, "Duplicate of #1")],
    }
    reset = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1_000}
    troubles = [
        (403, {}, reset),
        (429, {}, {"retry-after": 7}),
        (403, {"message": "secondary rate limit"}),
        (502, ""),
    ]
    is_down = True

    def answer(call):
        assert call.headers["Authorization"] == "Bearer sesame"
        start, since = int(call.one("after", 0)), call.one("since", "")
        if troubles:
            return troubles.pop(0)
        if is_down and start == 4:
            return 500, ""
        listed = [found for found in issues if found["updated_at"] >= since]
        items = comments[call.path.split("/")[-2]] if call.path.endswith("comments") else listed
        onward = f'<{server.url}{call.path}?after={start + 2}&since={since}>; rel="next"'
        return 200, items[start : start + 2], {"Link": onward} if items[start + 2 :] else {}

    def run():
        server.calls.clear()
        call_command("import_github", "team/app", "--api-url", server.url)

    monkeypatch.setenv("GITHUB_TOKEN", "sesame")
    with stand_in(answer) as server:
        with pytest.raises(CommandError, match="The next run goes on"):
            run()
        assert (waits[0] > 900, waits[1], waits[2] >= 60) == (True, 7, True)
        assert statuses() == {"1": "resolved", "3": "closed", "4": "duplicate"}
        assert server.calls[0].one("state") == "all"

        is_down = False
        run()
        assert not any(call.path.endswith("comments") for call in server.calls)
        assert statuses() == {
            "1": "resolved",
            "3": "closed",
            "4": "duplicate",
            "5": "closed",
            "6": "closed",
            "7": "open",
        }
        assert texts("1") == ["It fails.", "reply 0", "reply 1", "reply 2"]
        first, duplicate = (
            visitor.get("threads/", external_id=number)["results"][0] for number in "14"
        )
        assert (first["labels"], first["accepted_post"], duplicate["duplicate_of"]) == (
            ["bug", "npu"],
            None,
            first["id"],
        )
        assert 'href="https://example.org/1"' in visitor.page(first["url"])

        comments["1"].append(comment(3, "It is back."))
        issues.append(issues.pop(0) | {"state": "open", "updated_at": "2025-07-01T00:00:00Z"})
        run()
        assert (statuses()["1"], texts("1")[3:]) == ("open", ["reply 2", "It is back."])
        assert "added: 0, updated: 1, unchanged: 0" in capsys.readouterr().out


def test_a_token_goes_to_no_other_server_and_into_no_message(monkeypatch, caplog):
    monkeypatch.setenv("GITEE_TOKEN", "sesame")
    replies = [(401, {})] + [(503, "")] * 8
    with stand_in(lambda call: []) as other, stand_in(lambda call: replies.pop(0)) as server:
        replies.append((302, "", {"Location": f"{other.url}/issues"}))
        for problem in ("token was refused", "Gave up", "not sent the token"):
            with pytest.raises(CommandError, match=problem) as refusal:
                call_command("import_gitee", "team/app", "--api-url", server.url)
            assert "sesame" not in str(refusal.value) + caplog.text
    assert (other.calls, server.calls[0].one("access_token")) == ([], "sesame")


def test_gitee(capsys):
    states = {"I2aB": "closed", "I2Ab": "rejected", "I3": "progressing", "GONE": "open"}
    issues = [
        issue(number, day, state, "+08:00", comments=1)
        for day, (number, state) in enumerate(states.items(), 1)
    ]

    def answer(call):
        if "GONE" in call.path:
            return 404, {}
        if call.path.endswith("comments"):
            return [comment(1, "你好")]
        page = int(call.one("page"))
        return 200, issues[3 * page - 3 : 3 * page], {"total_page": 2}

    with stand_in(answer) as server:
        with pytest.raises(CommandError, match="problems: 1"):
            call_command("import_gitee", "team/app", "--api-url", server.url)
        assert "Issue GONE: HTTP 404" in capsys.readouterr().err
        assert (statuses(), texts("I3")) == (
            {"I2aB": "closed", "I2Ab": "closed", "I3": "open"},
            ["", "你好"],
        )
        issues.pop(), server.calls.clear()
        call_command("import_gitee", "team/app", "--api-url", server.url)
        assert [call.one("since") for call in server.calls] == ["2025-05-03T00:00:00Z"] * 2
        call_command(
            "import_gitee", "team/app", "--api-url", server.url, "--full", "--closed-as", "resolved"
        )
        assert statuses() == {"I2aB": "resolved", "I2Ab": "closed", "I3": "open"}


def test_discourse(visitor, waits):
    def post(number, **fields):
        basics = {
            "id": 500 + number,
            "post_number": number,
            "username": "ana",
            "created_at": "2025-05-01T08:00:00Z",
        }
        return basics | {"post_type": 1, "raw": f"post {number}"} | fields

    cooked = "<p>See &amp; run:</p><pre><code>#include &lt;a.h&gt;\n</code></pre>"
    long = [
        post(1, raw=None, cooked=cooked),
        post(2, post_type=4),
        post(3, hidden=True),
        *map(post, range(4, 46)),
    ]
    topics = {
        1: {"posts": long, "accepted_answer": {"post_number": 44}, "tags": [{"name": "npu"}]},
        2: {
            "posts": [post(1), post(2)],
            "accepted_answers": [{"post_number": 2}],
            "tags": ["old"],
            "category_id": 9,
        },
        3: {"posts": [post(1), post(2)], "closed": True},
    }
    throttles = [(429, {}, {"Retry-After": 3})]

    def answer(call):
        if throttles:
            return throttles.pop()
        if call.path == "/site.json":
            return {"categories": [{"id": 9, "read_restricted": True}]}
        if call.path.startswith("/latest"):
            assert call.headers["Accept"] == "application/json"
            listed = [
                {"id": n, "has_accepted_answer": "accepted_answer" in topic}
                for n, topic in topics.items()
            ]
            first = {"topics": listed[:2], "more_topics_url": "/latest?page=1"}
            return {"topic_list": {"topics": listed[2:]} if call.one("page") else first}
        topic = topics[int(call.path.split("/")[2].removesuffix(".json"))]
        wanted = [
            found
            for found in topic["posts"]
            if str(found["id"]) in call.query.get("post_ids[]", ())
        ]
        stream = {
            "posts": wanted or topic["posts"][:20],
            "stream": [found["id"] for found in topic["posts"]],
        }
        return topic | {"title": "A topic", "post_stream": stream}

    with stand_in(answer) as server:
        call_command("import_discourse", server.url)
        assert (waits, statuses()) == ([3], {"1": "resolved", "2": "resolved", "3": "closed"})
        assert texts("1") == [
            "See & run:\n\n```\n#include <a.h>\n```",
            *(f"post {n}" for n in range(4, 46)),
        ]
        assert Thread.objects.get(external_id="1").accepted_post.text == "post 44"
        assert [thread["labels"] for thread in visitor.get("threads/")["results"]] == [[], ["npu"]]

        topics[3]["accepted_answer"] = {"post_number": 2}
        server.calls.clear()
        call_command("import_discourse", server.url)
        assert [call.path for call in server.calls if call.path.startswith("/t/")] == ["/t/3.json"]
        assert statuses()["3"] == "resolved"
