import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from issues.models import Subscription, Thread, User


@pytest.fixture
def original(asker):
    return asker.ask("The disk is full.")


def watched_thread(author, watchers):
    thread = author.ask("My disk is full too.")
    people = User.objects.bulk_create(
        User(username=f"u{thread['id']}-{number}") for number in range(watchers)
    )
    Subscription.objects.bulk_create(
        Subscription(user=person, thread_id=thread["id"], is_affected=number % 2 == 0)
        for number, person in enumerate(people)
    )
    return thread


def test_more_watchers_take_no_more_queries(original, helper, maintainer):
    maintainer.get("threads/")  # A token's first use is recorded.
    counts = []
    for watchers in (2, 40):
        duplicate = watched_thread(helper, watchers)
        with CaptureQueriesContext(connection) as queries:
            maintainer.edit(duplicate, duplicate_of=original["id"])
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_original_counts_its_asker_the_other_asker_and_those_affected(
    original, helper, maintainer
):
    maintainer.edit(watched_thread(helper, 10), duplicate_of=original["id"])
    assert Thread.objects.get(pk=original["id"]).affected_count == 7


def test_a_mere_watcher_of_the_duplicate_stays_affected_by_the_original(
    original, helper, maintainer
):
    duplicate = helper.ask("My disk is full too.")
    Subscription.objects.create(user=maintainer.user, thread_id=duplicate["id"])
    own = Subscription.objects.create(
        user=maintainer.user, thread_id=original["id"], is_watching=False, is_affected=True
    )
    maintainer.edit(duplicate, duplicate_of=original["id"])
    own.refresh_from_db()
    assert own.is_affected


def test_someone_who_stopped_watching_the_original_is_not_subscribed_again(
    original, asker, helper, maintainer
):
    helper.patch(f"threads/{original['id']}/subscription/", watching=False)
    maintainer.edit(helper.ask("My disk is full too."), duplicate_of=original["id"])
    assert not helper.get(f"threads/{original['id']}/subscription/")["watching"]


def test_the_notification_names_the_original(original, helper, maintainer):
    maintainer.edit(helper.ask("My disk is full too."), duplicate_of=original["id"])
    assert f"#{original['id']}" in helper.get("notices/")["results"][0]["text"]


def test_taking_a_thread_watches_it_again(original, asker, maintainer):
    maintainer.patch(f"threads/{original['id']}/subscription/", watching=False)
    maintainer.browser.post(f"/threads/{original['id']}/take/")
    asker.reply(original, "Any news?")
    assert maintainer.notifications() == [("reply", original["id"])]
