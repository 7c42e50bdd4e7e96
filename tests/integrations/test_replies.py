"""Dejalog's comment on a new issue."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from issues.models import Thread
from kb.integrations.quoting import quoted
from kb.models import SourceReply
from tests.support import logs
from tests.support.forms import form_fields
from tests.support.hosts import HOSTS, add_fixed_case
from tests.support.spaces import add_space

on_every_host = pytest.mark.parametrize("host", HOSTS, indirect=True)
AGAIN = logs.missing_module(home="/ci")


@pytest.fixture
def issue(host, connect):
    """A new issue whose failure was fixed at the same source."""
    add_fixed_case(host, logs.missing_module())
    connect(replies="automatic")
    return host.add(AGAIN)


def thread_of(person, number):
    return person.get("threads/", external_id=number)["results"][0]


@on_every_host
def test_a_new_issue_gets_one_comment_with_the_fix(host, issue, sync):
    for _ in range(3):
        assert sync().error == ""
    (comment,) = host.replies_to(issue)
    for part in ("No module named 'yaml'", "`pip install pyyaml`", "Same cause line", "/issues/1>"):
        assert part in comment
    assert host.issues[issue]["state"] == "open"


def test_its_own_comment_is_no_answer_and_no_fix(maintainer, host, issue, sync):
    sync()
    sync()
    thread = thread_of(maintainer, issue)
    assert (thread["reply_count"], maintainer.fix(thread)) == (0, None)
    assert thread["title"] in maintainer.page("/triage/?queue=unanswered")


def test_nothing_is_written_by_default(host, connect, sync):
    add_fixed_case(host, logs.missing_module())
    connect()
    issue = host.add(AGAIN)
    sync()
    assert host.replies_to(issue) == []


def test_an_old_issue_or_another_failure_gets_none(host, issue, sync):
    others = [host.add(AGAIN, age=timedelta(hours=1)), host.add(logs.missing_module("tomli"))]
    sync()
    assert [host.replies_to(number) for number in others] == [[], []]


@on_every_host
def test_a_changed_fix_edits_the_comment(maintainer, host, issue, sync):
    sync()
    case = thread_of(maintainer, 1)
    maintainer.name_fix(case, maintainer.reply(case, "Rebuild the image."))
    sync()
    (comment,) = host.replies_to(issue)
    assert "Rebuild the image." in comment


def test_a_case_that_turns_private_is_taken_back(maintainer, host, issue, sync):
    sync()
    maintainer.edit(thread_of(maintainer, 1), private=True)
    sync()
    (comment,) = host.replies_to(issue)
    assert ("pyyaml" in comment, "taken that back" in comment) == (False, True)


def test_a_deleted_comment_is_not_written_again(maintainer, host, issue, sync):
    sync()
    host.comments[issue].clear()
    case = thread_of(maintainer, 1)
    maintainer.name_fix(case, maintainer.reply(case, "Rebuild the image."))
    sync()
    sync()
    assert host.replies_to(issue) == []


@on_every_host
def test_a_comment_whose_answer_was_lost_is_not_repeated(host, issue, sync):
    def store_and_fail(call):
        if call.method == "POST" and "graphql" not in call.path:
            host.intercept = lambda call: None
            host.answer(call)
            return 502, {}
        return None

    host.intercept = store_and_fail
    assert "502" in sync().error
    sync()
    assert len(host.replies_to(issue)) == 1


@pytest.mark.parametrize("where", ["private thread", "private space", "private site"])
def test_what_the_issues_readers_may_not_see_is_not_quoted(
    admin, host, connect, sync, settings, where
):
    add_space(admin, "acme", private=True)
    space = "acme" if where == "private space" else "general"
    admin.resolve(logs.missing_module(), space=space, private=where == "private thread")
    connect(replies="automatic", space=space)
    settings.PRIVATE_SITE = where == "private site"
    issue = host.add(AGAIN)
    sync()
    assert host.replies_to(issue) == []


def test_a_public_case_of_this_site_is_quoted_with_its_link(admin, host, connect, sync):
    case = admin.resolve(logs.missing_module())
    connect(replies="automatic")
    issue = host.add(AGAIN)
    sync()
    assert case["url"] in host.replies_to(issue)[0]


class TestDrafts:
    @pytest.fixture
    def issue(self, host, connect, sync):
        add_fixed_case(host, logs.missing_module())
        connect(replies="drafts")
        issue = host.add(AGAIN)
        sync()
        return issue

    @pytest.fixture
    def press(self, maintainer, issue):
        fields = form_fields(maintainer.page("/triage/replies/"))
        return lambda **button: maintainer.browser.post("/triage/replies/", fields | button)

    def test_wait_for_a_maintainer(self, maintainer, host, issue, sync, press):
        assert "pip install pyyaml" in maintainer.page("/triage/replies/")
        assert host.replies_to(issue) == []
        press(send="on")
        assert press(send="on").status_code == 409
        sync()
        assert len(host.replies_to(issue)) == 1

    def test_that_are_dismissed_stay_so(self, maintainer, host, issue, sync, press):
        press()
        sync()
        assert host.replies_to(issue) == []
        assert "No draft is waiting" in maintainer.page("/triage/replies/")

    def test_that_changed_since_they_were_read_wait_again(
        self, maintainer, host, issue, sync, press
    ):
        case = thread_of(maintainer, 1)
        maintainer.name_fix(case, maintainer.reply(case, "Rebuild the image."))
        press(send="on")
        sync()
        assert host.replies_to(issue) == []
        assert "Rebuild the image." in maintainer.page("/triage/replies/")


PIECES = ["@all", "/close", "`", "```", "\n", "\r", " ", "#12", "<b>", "&#64;bo", "\\", "a", "~~~"]
PIECES += ["|", "\n:-\n", "http://a.org/"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_quoted_text_mentions_nobody_and_runs_nothing(text):
    quotation = quoted(text)
    tokens = MarkdownIt().enable("table").parse(f"{quotation}\n\nend")
    inline = [child for token in tokens for child in token.children or ()]
    # An address is a link, and mentions nobody.
    prose = "".join(one.content for one in inline if one.type == "text" and not one.level)
    assert all(line.startswith(">") for line in quotation.splitlines())
    assert not re.search(r"@\w|#\d", prose)
    assert not [token for token in (*tokens, *inline) if token.type.startswith("html")]
    assert prose.endswith("end")


def test_a_refused_comment_holds_up_no_other_and_is_tried_again(host, issue, sync):
    later = host.add(AGAIN)
    host.intercept = lambda call: call.method == "POST" and f"/{issue}/" in call.path and (403, {})
    assert "may not write" in sync().error
    assert [len(host.replies_to(number)) for number in (issue, later)] == [0, 1]
    host.intercept = lambda call: None
    assert sync().error == ""
    assert len(host.replies_to(issue)) == 1


def test_a_comment_is_taken_back_with_replies_off(admin, host, issue, sync):
    page = sync().get_absolute_url()
    admin.browser.post(page, {"closed_as": "resolved", "replies": "off"})
    admin.edit(thread_of(admin, 1), private=True)
    sync()
    assert "pyyaml" not in host.replies_to(issue)[0]


def test_a_purge_reaches_an_old_comment(admin, host, issue, sync):
    sync()
    SourceReply.objects.update(created_at=timezone.now() - timedelta(days=90))
    Thread.objects.filter(external_id=issue).update(created_at=timezone.now() - timedelta(days=90))
    admin.post(f"threads/{thread_of(admin, 1)['id']}/purge/", secret="pyyaml")
    sync()
    assert "pyyaml" not in host.replies_to(issue)[0]


def test_commands_and_addresses_are_quoted_as_typed():
    text = "Run `ls | grep b` and then `pip install b@v2`, as [the manual](https://b.org/a#1) says."
    assert quoted(text) == "> " + text.replace("[the manual](", "the manual <").replace(
        ") says", "> says"
    )
