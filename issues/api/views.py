from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access, limits
from issues.actions import notices, threads
from issues.api import serializers
from issues.api.base import Endpoint
from issues.api.pagination import OldestFirst
from issues.api.parsers import RawTextParser, ShallowJSONParser
from issues.filters import ThreadFilter
from issues.models import Event, Notice, Post, Thread


class ThreadList(ListModelMixin, Endpoint):
    serializer_class = serializers.ThreadSerializer
    filterset_class = ThreadFilter

    def get_queryset(self) -> QuerySet[Thread]:
        return access.visible_threads(self.request.user).with_details()

    def get(self, request: Request) -> Response:
        """List threads, newest first."""
        return self.list(request)

    @extend_schema(request=serializers.NewThreadSerializer, responses={201: serializer_class})
    def post(self, request: Request) -> Response:
        """Open a thread. Without a title, one is taken from the text."""
        return self.respond(threads.open_thread(self.user, **self.validated(serializers.NewThreadSerializer)), 201)


class MaskList(Endpoint):
    serializer_class = serializers.MasksSerializer
    permission_classes = [AllowAny]
    parser_classes = [ShallowJSONParser, RawTextParser]

    @extend_schema(request={"application/json": serializers.DraftSerializer, "text/plain": bytes})
    def post(self, request: Request) -> Response:
        """List the secrets that posting a text would mask, and the details it could hide. Nothing is stored."""
        return self.respond({"results": limits.masks_in(**self.validated(serializers.DraftSerializer))})


class ThreadDetail(Endpoint):
    serializer_class = serializers.ThreadSerializer

    def get(self, request: Request, thread_id: int) -> Response:
        """Read a thread."""
        return self.respond(self.thread())


class PostList(ListModelMixin, Endpoint):
    serializer_class = serializers.PostSerializer
    queryset = Post.objects.none()  # For the schema, which has no thread to ask.
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Post]:
        return self.thread().posts.select_related("author")

    def get(self, request: Request, thread_id: int) -> Response:
        """List a thread's posts. The question comes first."""
        return self.list(request)

    @extend_schema(request=serializers.NewPostSerializer, responses={201: serializer_class})
    def post(self, request: Request, thread_id: int) -> Response:
        """Reply to a thread."""
        thread = self.thread()
        return self.respond(threads.reply(self.user, thread, **self.validated(serializers.NewPostSerializer)), 201)


class EventList(ListModelMixin, Endpoint):
    serializer_class = serializers.EventSerializer
    queryset = Event.objects.none()
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Event]:
        return self.thread().events.select_related("actor")

    def get(self, request: Request, thread_id: int) -> Response:
        """List what happened to a thread, oldest first."""
        return self.list(request)


class Accept(Endpoint):
    serializer_class = serializers.ThreadSerializer

    @extend_schema(request=serializers.AcceptSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Accept a reply as the answer, which resolves the thread."""
        thread = self.thread()
        return self.respond(threads.accept(self.user, thread, self.validated(serializers.AcceptSerializer)["post"]))


class Reopen(Endpoint):
    serializer_class = serializers.ThreadSerializer

    @extend_schema(request=serializers.ReopenSerializer)
    def post(self, request: Request, thread_id: int) -> Response:
        """Reopen a thread and withdraw its accepted answer."""
        thread = self.thread()
        return self.respond(threads.reopen(self.user, thread, **self.validated(serializers.ReopenSerializer)))


class NoticeList(ListModelMixin, Endpoint):
    serializer_class = serializers.NoticeSerializer
    permission_classes = [IsAuthenticated]
    queryset = Notice.objects.none()

    def get_queryset(self) -> QuerySet[Notice]:
        return access.visible_notices(self.user)

    def get(self, request: Request) -> Response:
        """List the caller's notices, newest first."""
        return self.list(request)


class ReadNotices(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mark all of the caller's notices as read."""
        notices.mark_read(self.user)
        return Response(status=204)
