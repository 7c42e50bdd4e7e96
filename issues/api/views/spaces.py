from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.actions import labels, spaces
from issues.api.base import Endpoint
from issues.api.fields import TextField
from issues.api.idempotency import idempotent
from issues.api.pagination import InGivenOrder, OldestFirst
from issues.models import Colour, Label, Membership, Space, SpaceRole


class SpaceSerializer(serializers.ModelSerializer[Space]):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Space
        fields = ["slug", "url", *spaces.SETTINGS]
        read_only_fields = fields

    def get_url(self, space: Space) -> str:
        return str(self.context["request"].build_absolute_uri(space.get_absolute_url()))


class SpaceEditSerializer(serializers.Serializer[Any]):
    slug = TextField(required=False)
    name = TextField(required=False)
    description = TextField(required=False)
    template = TextField(required=False)
    private = serializers.BooleanField(required=False)
    members_add_labels = serializers.BooleanField(required=False)


class NewSpaceSerializer(SpaceEditSerializer):
    slug = TextField()


class MemberSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="user.name", read_only=True)
    role = serializers.ChoiceField(SpaceRole.choices, default=SpaceRole.MEMBER)


class LabelSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(read_only=True)
    colour = serializers.ChoiceField(Colour.choices, required=False)
    description = TextField(required=False)


class SpaceWatchSerializer(serializers.Serializer[Any]):
    watching = serializers.BooleanField()


class SpaceList(ListModelMixin, Endpoint):
    serializer_class = SpaceSerializer
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Space]:
        return access.visible_spaces(self.request.user)

    def get(self, request: Request) -> Response:
        """List the spaces that the caller may see."""
        return self.list(request)

    @extend_schema(request=NewSpaceSerializer, responses={201: serializer_class})
    @idempotent
    def post(self, request: Request) -> Response:
        """Make a space. For admins."""
        access.require_admin(self.user)
        return self.respond(
            spaces.create_space(self.user, **self.validated(NewSpaceSerializer)), 201
        )


class SpaceEndpoint(Endpoint):
    def space(self) -> Space:
        return access.visible_space(self.request.user, self.kwargs["slug"])


class SpaceDetail(SpaceEndpoint):
    serializer_class = SpaceSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Read a space."""
        return self.respond(self.space())

    @extend_schema(request=SpaceEditSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change a space. For its maintainers, but only an admin changes `private`."""
        space = self.space()
        changes = self.validated(SpaceEditSerializer)
        return self.respond(spaces.change_space(self.user, space, **changes))


class MemberList(ListModelMixin, SpaceEndpoint):
    serializer_class = MemberSerializer
    queryset = Membership.objects.none()
    pagination_class = OldestFirst
    needs_token = True

    def get_queryset(self) -> QuerySet[Membership]:
        space = self.space()
        if space.pk not in access.joined_ids(self.user):
            access.require_maintainer(self.user, space.pk)
        return space.memberships.select_related("user")

    def get(self, request: Request, slug: str) -> Response:
        """List a space's members. For them and the maintainers."""
        return self.list(request)


class MemberDetail(SpaceEndpoint):
    serializer_class = MemberSerializer

    def put(self, request: Request, slug: str, name: str) -> Response:
        """Add a person to a space, or change their role there. For its maintainers."""
        space = self.space()
        role = self.validated(MemberSerializer)["role"]
        return self.respond(spaces.set_member(self.user, space, name, role))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Take a person out of a space. For its maintainers, and for that person."""
        spaces.remove_member(self.user, self.space(), name)
        return Response(status=204)


class LabelList(ListModelMixin, SpaceEndpoint):
    serializer_class = LabelSerializer
    queryset = Label.objects.none()
    pagination_class = InGivenOrder

    def get_queryset(self) -> QuerySet[Label]:
        return access.visible_labels(self.request.user, self.space())

    def get(self, request: Request, slug: str) -> Response:
        """List a space's labels, by name."""
        return self.list(request)


class LabelDetail(SpaceEndpoint):
    serializer_class = LabelSerializer

    def put(self, request: Request, slug: str, name: str) -> Response:
        """Offer a label, with a colour and a description. For the space's maintainers."""
        space = self.space()
        fields = self.validated(LabelSerializer)
        return self.respond(labels.define_label(self.user, space, name, **fields))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        """Stop offering a label. Threads that have it keep it."""
        labels.withdraw_label(self.user, self.space(), name)
        return Response(status=204)


class OwnWatch(SpaceEndpoint):
    serializer_class = SpaceWatchSerializer
    needs_token = True

    def get(self, request: Request, slug: str) -> Response:
        """Whether the caller is told of a space's new threads."""
        return self.respond({"watching": self.space().watches.filter(user=self.user).exists()})

    def put(self, request: Request, slug: str) -> Response:
        """Watch a space, or stop."""
        space = self.space()
        wanted = self.validated(SpaceWatchSerializer)
        spaces.watch_space(self.user, space, **wanted)
        return self.respond(wanted)
