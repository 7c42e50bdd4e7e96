from django.apps import AppConfig


class IssuesConfig(AppConfig):
    name = "issues"

    def ready(self) -> None:
        from django.db.models.signals import post_delete

        from issues.actions.attachments import on_attachment_deleted
        from issues.models import Attachment

        post_delete.connect(on_attachment_deleted, Attachment)
