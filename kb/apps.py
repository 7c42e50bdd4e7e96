import gc

from django.apps import AppConfig


class KnowledgeBaseConfig(AppConfig):
    name = "kb"

    def ready(self) -> None:
        from django.db.models.signals import pre_delete

        from issues.actions.changes import thread_changed
        from issues.actions.moderation import secret_purged
        from issues.models import Thread
        from kb import forgetting, tasks
        from kb.matching import index
        from kb.models import IndexEntry
        from kb.site.analyzer import analyzer

        # Matching and importing make many small objects; by default, collecting them takes a tenth of the time.
        gc.set_threshold(20_000)
        analyzer()  # A broken pack should stop start-up, not the first analysis.
        thread_changed.connect(tasks.on_thread_changed)
        pre_delete.connect(index.on_entry_deleted, IndexEntry)
        pre_delete.connect(forgetting.on_thread_deleted, Thread)
        secret_purged.connect(forgetting.on_secret_purged)
