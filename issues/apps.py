from django.apps import AppConfig


class IssuesConfig(AppConfig):
    name = "issues"

    def ready(self) -> None:
        from django.db.models.signals import post_delete, post_migrate

        from issues.actions.attachments import on_attachment_deleted
        from issues.actions.spaces import restore_general_space
        from issues.models import Attachment

        post_delete.connect(on_attachment_deleted, Attachment)
        post_migrate.connect(restore_general_space, self)
