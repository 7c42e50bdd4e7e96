from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.api.base import Endpoint
from issues.api.idempotency import idempotent
from kb.access import visible_article, visible_articles, visible_history
from kb.known_issues import articles, hits, rules, serializers
from kb.models import KnownIssue, KnownIssueRevision


class ArticleList(ListModelMixin, Endpoint):
    serializer_class = serializers.KnownIssueSerializer

    def get_queryset(self) -> QuerySet[KnownIssue]:
        viewer = access.within(self.request.user, self.request.query_params.get("space"))
        found = visible_articles(viewer).select_related("thread", "space")
        return (
            articles.holding_words(found, words)
            if (words := self.request.query_params.get("q"))
            else found
        )

    @extend_schema(
        parameters=[
            OpenApiParameter("q", description="Words that an article must hold."),
            OpenApiParameter("space", description="Its own articles, and the whole site's."),
        ]
    )
    def get(self, request: Request) -> Response:
        """List known issues, newest first. Maintainers see drafts too."""
        return self.list(request)

    @extend_schema(request=serializers.NewArticleSerializer, responses={201: serializer_class})
    @idempotent
    def post(self, request: Request) -> Response:
        """Write a known issue. With `thread`, missing fields come from that resolved thread."""
        fields = self.validated(serializers.NewArticleSerializer)
        thread = access.visible_thread(self.user, fields["thread"]) if "thread" in fields else None
        return self.respond(articles.create_article(self.user, fields, thread), 201)


class ArticleEndpoint(Endpoint):
    def article(self) -> KnownIssue:
        return visible_article(self.request.user, self.kwargs["pk"])


class ArticleDetail(ArticleEndpoint):
    serializer_class = serializers.KnownIssueSerializer

    def get(self, request: Request, pk: int) -> Response:
        """Read a known issue."""
        return self.respond(self.article())

    @extend_schema(request=serializers.ArticleEditSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Edit, publish or withdraw a known issue."""
        article = self.article()
        return self.respond(
            articles.edit_article(
                self.user, article, self.validated(serializers.ArticleEditSerializer)
            )
        )


class Hits(ArticleEndpoint):
    serializer_class = serializers.HitCountSerializer

    def get(self, request: Request, pk: int) -> Response:
        """Count the stored threads and runs that a known issue's rule hits."""
        return self.respond(hits.counts_of([self.article()], request.user)[0])


class History(ListModelMixin, ArticleEndpoint):
    serializer_class = serializers.RevisionSerializer
    queryset = KnownIssueRevision.objects.none()

    def get_queryset(self) -> QuerySet[KnownIssueRevision]:
        return visible_history(self.request.user, self.article())

    def get(self, request: Request, pk: int) -> Response:
        """List a known issue's revisions, newest first."""
        return self.list(request)


class Preview(Endpoint):
    serializer_class = serializers.PreviewSerializer

    @extend_schema(request=serializers.RuleSerializer)
    def post(self, request: Request) -> Response:
        """Show which stored threads a rule would hit. Nothing is stored."""
        access.require_any_maintainer(request.user)
        fields = self.validated(serializers.RuleSerializer)
        rule = articles.checked_rule(fields["rule_kind"], fields["rule"])
        threads, count = rules.preview(fields["rule_kind"], rule, access.visible_to(request.user))
        return self.respond({"count": count, "threads": threads})
