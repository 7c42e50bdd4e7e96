from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access, limits
from issues.actions import moderation, posts, threads
from issues.actions.drafts import Draft, prepare_draft
from issues.api import inputs, serializers
from issues.api.base import RAW_BODIES, Endpoint, TextEndpoint
from issues.api.idempotency import idempotent, idempotent_after
from issues.api.pagination import InPostedOrder
from issues.models import Post, PostRevision, Thread


class PostList(ListModelMixin, Endpoint):
    serializer_class = serializers.PostSerializer
    queryset = Post.objects.none()  # For the schema, which has no thread to ask.
    pagination_class = InPostedOrder

    def get_queryset(self) -> QuerySet[Post]:
        posts = access.visible_posts(self.request.user, self.thread())
        return posts.select_related("author").prefetch_related("attachments")

    def get(self, request: Request, thread_id: int) -> Response:
        """List a thread's posts. The question comes first."""
        return self.list(request)

    def prepare_reply(self) -> dict[str, Any]:
        thread = self.thread()
        fields = self.validated(inputs.NewPostSerializer)
        internal = fields.pop("internal")
        return {"thread": thread, "draft": prepare_draft(self.user, **fields), "internal": internal}

    @extend_schema(request=inputs.NewPostSerializer, responses={201: serializer_class})
    @idempotent_after(prepare_reply)
    def post(
        self, request: Request, thread_id: int, thread: Thread, draft: Draft, internal: bool
    ) -> Response:
        """Reply to a thread, or add an internal note."""
        add = threads.add_note if internal else threads.reply
        return self.respond(add(draft, thread), 201)


class PostEndpoint(Endpoint):
    serializer_class: type[serializers.Output] = serializers.PostSerializer

    def the_post(self) -> Post:
        return access.readable_post(
            self.request.user, self.kwargs["post_id"], self.kwargs["thread_id"]
        )


class PostDetail(PostEndpoint):
    def get(self, request: Request, thread_id: int, post_id: int) -> Response:
        """Read a post."""
        return self.respond(self.the_post())

    @extend_schema(request=inputs.PostEditSerializer)
    def patch(self, request: Request, thread_id: int, post_id: int) -> Response:
        """Edit a post, or add files to it.

        With `version`, an edit made since that version gives 409.
        """
        post = self.the_post()
        return self.respond(
            posts.edit_post(self.user, post, **self.validated(inputs.PostEditSerializer))
        )


class PostHistory(ListModelMixin, PostEndpoint):
    serializer_class = serializers.PostRevisionSerializer
    queryset = PostRevision.objects.none()
    needs_token = True

    def get_queryset(self) -> QuerySet[PostRevision]:
        post = self.the_post()
        access.require_authorship(self.user, post)
        return post.revisions.select_related("replaced_by")

    def get(self, request: Request, thread_id: int, post_id: int) -> Response:
        """List a post's earlier texts, newest first. For its author and the maintainers."""
        return self.list(request)


class HidePost(PostEndpoint):
    @extend_schema(request=inputs.HideSerializer)
    def post(self, request: Request, thread_id: int, post_id: int) -> Response:
        """Hide a reply from all but its author and the maintainers, or restore it."""
        post = self.the_post()
        return self.respond(
            moderation.set_post_hidden(self.user, post, **self.validated(inputs.HideSerializer))
        )


class Split(PostEndpoint):
    serializer_class = serializers.ThreadSerializer

    @extend_schema(request=inputs.SplitSerializer, responses={201: serializer_class})
    @idempotent
    def post(self, request: Request, thread_id: int, post_id: int) -> Response:
        """Move a reply to a new thread."""
        post = self.the_post()
        return self.respond(
            posts.split_off(self.user, post, **self.validated(inputs.SplitSerializer)), 201
        )


class MaskList(TextEndpoint):
    serializer_class = serializers.MasksSerializer

    @extend_schema(request={"application/json": inputs.DraftSerializer, **RAW_BODIES})
    def post(self, request: Request) -> Response:
        """List the secrets that posting a text would mask, and the details it could hide.

        Nothing is stored.
        """
        return self.respond({"results": limits.masks_in(**self.validated(inputs.DraftSerializer))})
