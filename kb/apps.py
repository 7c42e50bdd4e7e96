import gc

from django.apps import AppConfig


class KnowledgeBaseConfig(AppConfig):
    name = "kb"

    def ready(self) -> None:
        from django.db.models.signals import pre_delete

        from issues.actions.jobs import thread_changed
        from issues.actions.moderation import secret_purged
        from issues.actions.timeline import text_withdrawn
        from issues.attachments.storing import text_replaced
        from issues.models import Thread
        from kb import tasks
        from kb.analyzer import analyzer
        from kb.models import IndexEntry
        from kb.pipeline import cleanup
        from kb.search import index
        from kb.search.glossary import glossary

        # Matching and importing make many small objects; by default, collecting them takes a tenth
        # of the time.
        gc.set_threshold(20_000)
        # A broken pack or glossary should stop start-up, not the first request.
        analyzer()
        glossary()
        thread_changed.connect(tasks.on_thread_changed)
        pre_delete.connect(index.on_entry_deleted, IndexEntry)
        pre_delete.connect(cleanup.on_thread_deleted, Thread)
        text_withdrawn.connect(cleanup.on_text_withdrawn)
        text_replaced.connect(cleanup.on_text_replaced)
        secret_purged.connect(cleanup.on_secret_purged)
