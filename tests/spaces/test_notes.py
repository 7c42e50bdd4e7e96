import pytest

from issues.models import Delivery, Webhook
from tests.support import logs


@pytest.fixture
def thread(asker, acme):
    return asker.ask("It fails", space="acme")


def test_a_note_is_for_the_spaces_maintainers(asker, lead, maintainer, thread):
    note = lead.reply(thread, "They skipped the upgrade", internal=True)
    assert [post["internal"] for post in maintainer.posts(thread)] == [False, True]
    assert "skipped" in lead.page(thread["url"])
    assert len(asker.posts(thread)) == 1
    assert "skipped" not in asker.page(thread["url"])
    asker.get(f"threads/{thread['id']}/posts/{note['id']}/", 404)
    asker.page(f"/logs/p{note['id']}/", 404)


def test_only_a_maintainer_writes_one(asker, thread):
    asker.post(f"threads/{thread['id']}/posts/", 403, text="words", internal=True)


def test_a_note_notifies_maintainers_alone(asker, lead, maintainer, thread):
    lead.reply(thread, "@ana @mei look", internal=True)
    assert asker.notifications() == []
    assert maintainer.notifications() == [("mention", thread["id"])]


def test_a_note_is_sent_to_no_webhook(asker, maintainer):
    thread = asker.ask("It fails")
    Webhook.objects.create(kind="slack", topics=["thread.replied"])
    maintainer.reply(thread, "words", internal=True)
    assert not Delivery.objects.exists()
    maintainer.reply(thread, "words")
    assert Delivery.objects.exists()


def test_a_note_is_neither_analysed_nor_searched(asker, lead, thread, worker):
    lead.reply(thread, logs.DISK_FULL, internal=True)
    asker.reply(thread, "Any news?")
    worker.run()
    assert asker.search("archive") == []
    assert "No space" not in str(asker.get(f"threads/{thread['id']}/analysis/"))


def test_a_notes_file_is_kept_from_the_asker(asker, lead, thread):
    file = lead.upload(logs.DISK_FULL)
    lead.reply(thread, "", internal=True, attachments=[file["id"]])
    assert lead.download(file) == logs.DISK_FULL.encode()
    asker.get(f"attachments/{file['id']}/content/", 404)


def test_a_note_cannot_be_the_fix_or_a_thread(lead, thread):
    note = lead.reply(thread, "Upgrade", internal=True)
    lead.post(f"threads/{thread['id']}/accept/", 400, post=note["id"])
    lead.post(f"threads/{thread['id']}/posts/{note['id']}/split/", 409)


def test_a_purge_reaches_notes(admin, lead, thread):
    lead.reply(thread, "Their word is swordfish9", internal=True)
    admin.post(f"threads/{thread['id']}/purge/", secret="swordfish9")
    assert "swordfish9" not in str(lead.posts(thread))
