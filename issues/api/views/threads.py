from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.actions import moderation, threads, triage
from issues.actions.drafts import Draft, prepare_draft
from issues.api import inputs, serializers
from issues.api.base import Endpoint
from issues.api.idempotency import idempotent_after
from issues.api.pagination import OldestFirst
from issues.filters import ThreadFilter
from issues.models import Event, Thread, User


class ThreadEndpoint(Endpoint):
    serializer_class = serializers.ThreadSerializer


class ThreadList(ListModelMixin, ThreadEndpoint):
    filterset_class = ThreadFilter

    def get_queryset(self) -> QuerySet[Thread]:
        return access.visible_to(self.request.user).with_masters()

    def get(self, request: Request) -> Response:
        """List threads, newest first."""
        return self.list(request)

    def prepare_question(self) -> dict[str, Any]:
        fields = self.validated(inputs.NewThreadSerializer)
        place = {name: fields.pop(name) for name in ("private", "space")}
        return {"draft": prepare_draft(self.user, **fields), **place}

    @extend_schema(
        request=inputs.NewThreadSerializer, responses={201: serializers.ThreadSerializer}
    )
    @idempotent_after(prepare_question)
    def post(self, request: Request, draft: Draft, private: bool, space: str) -> Response:
        """Open a thread. Without a title, one is taken from the text."""
        return self.respond(threads.open_thread(draft, private=private, space=space), 201)


class ThreadDetail(ThreadEndpoint):
    def get(self, request: Request, thread_id: int) -> Response:
        """Read a thread."""
        return self.respond(self.thread())

    @extend_schema(request=inputs.ThreadEditSerializer)
    def patch(self, request: Request, thread_id: int) -> Response:
        """Change a thread's fields. `duplicate_of` closes it as a duplicate."""
        thread = self.thread()
        return self.respond(
            triage.update_thread(self.user, thread, **self.validated(inputs.ThreadEditSerializer))
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, thread_id: int) -> Response:
        """Delete a thread for good. For admins."""
        moderation.delete_thread(self.user, self.thread())
        return Response(status=204)


class EventList(ListModelMixin, Endpoint):
    serializer_class = serializers.EventSerializer
    queryset = Event.objects.none()  # For the schema, which has no thread to ask.
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Event]:
        return access.visible_events(self.request.user, self.thread())

    def get(self, request: Request, thread_id: int) -> Response:
        """List what happened to a thread, oldest first."""
        return self.list(request)


class ShareList(ListModelMixin, Endpoint):
    serializer_class = serializers.NamedPersonSerializer
    queryset = User.objects.none()
    pagination_class = OldestFirst
    needs_token = True

    def get_queryset(self) -> QuerySet[User]:
        thread = self.thread()
        access.require_can_manage(self.user, thread)
        return thread.shared_with.all()

    def get(self, request: Request, thread_id: int) -> Response:
        """List the people whom a thread is shared with. For its asker and the maintainers."""
        return self.list(request)


class Accept(ThreadEndpoint):
    @extend_schema(request=inputs.AcceptSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Accept a reply as the answer, which resolves the thread."""
        thread = self.thread()
        return self.respond(
            threads.accept(self.user, thread, self.validated(inputs.AcceptSerializer)["post"])
        )


class Reopen(ThreadEndpoint):
    @extend_schema(request=inputs.ReasonSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Reopen a thread and withdraw its accepted answer."""
        thread = self.thread()
        return self.respond(
            threads.reopen(self.user, thread, **self.validated(inputs.ReasonSerializer))
        )


class HideThread(ThreadEndpoint):
    @extend_schema(request=inputs.HideSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Hide a thread from all but its author and the maintainers, or restore it."""
        thread = self.thread()
        return self.respond(
            moderation.set_thread_hidden(self.user, thread, **self.validated(inputs.HideSerializer))
        )


class ThreadsEndpoint(Endpoint):
    serializer_class = serializers.ThreadsSerializer


class Purge(ThreadsEndpoint):
    @extend_schema(request=inputs.PurgeSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Remove a leaked secret from posts, history, text files and the index.

        The reply lists the threads that held it.
        """
        thread = self.thread()
        purged = moderation.purge_secret(
            self.user, thread, **self.validated(inputs.PurgeSerializer)
        )
        return self.respond({"results": purged})


class BulkEdit(ThreadsEndpoint):
    @extend_schema(request=inputs.BulkEditSerializer)
    def post(self, request: Request) -> Response:
        """Change many threads: all of them, or none."""
        changes = self.validated(inputs.BulkEditSerializer)
        return self.respond(
            {"results": triage.update_threads(self.user, changes.pop("threads"), **changes)}
        )


class Release(ThreadsEndpoint):
    @extend_schema(request=inputs.ReleaseSerializer)
    def post(self, request: Request) -> Response:
        """Mark a version as released, which asks the people who wait for it to retest."""
        return self.respond(
            {"results": triage.release(self.user, **self.validated(inputs.ReleaseSerializer))}
        )
