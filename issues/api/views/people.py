from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.actions import accounts, imported_people
from issues.api import inputs, serializers
from issues.api.base import Endpoint
from issues.filters import ImportedPersonFilter
from issues.models import Invitation, User


class PersonEndpoint(Endpoint):
    serializer_class = serializers.PersonSerializer
    needs_token = True


class Me(PersonEndpoint):
    def get(self, request: Request) -> Response:
        """Tell whose token this is."""
        return self.respond(self.user)


class PersonList(ListModelMixin, PersonEndpoint):
    queryset = User.objects.none()

    def get_queryset(self) -> QuerySet[User]:
        return access.managed_people(self.user)

    def get(self, request: Request) -> Response:
        """List accounts, newest first. For admins."""
        return self.list(request)


class PersonDetail(PersonEndpoint):
    @extend_schema(request=inputs.PersonEditSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change an account's role, or deactivate it. For admins."""
        person = get_object_or_404(access.managed_people(self.user), pk=pk)
        return self.respond(
            accounts.change_person(self.user, person, **self.validated(inputs.PersonEditSerializer))
        )


class ImportedList(ListModelMixin, Endpoint):
    serializer_class = serializers.ImportedPersonSerializer
    queryset = User.objects.none()
    filterset_class = ImportedPersonFilter
    needs_token = True

    def get_queryset(self) -> Any:
        return imported_people.with_source(imported_people.unlinked_people(self.user))

    def get(self, request: Request) -> Response:
        """List the imported people who are linked to no account. For admins."""
        return self.list(request)


class LinkImported(PersonEndpoint):
    @extend_schema(request=inputs.AccountLinkSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Give what an imported person wrote to a local account, for good. For admins."""
        access.require_admin(self.user)
        person = get_object_or_404(User.objects.exclude(imported_name=""), pk=pk)
        name = self.validated(inputs.AccountLinkSerializer)["account"]
        return self.respond(imported_people.link_to_account(self.user, person, name))


class Invitations(ListModelMixin, Endpoint):
    serializer_class = serializers.OpenInvitationSerializer
    queryset = Invitation.objects.none()
    needs_token = True

    def get_queryset(self) -> QuerySet[Invitation]:
        return accounts.open_invitations(self.user)

    def get(self, request: Request) -> Response:
        """List the invitations that can still be used. For admins."""
        return self.list(request)

    @extend_schema(
        request=serializers.InvitationSerializer, responses={201: serializers.InvitationSerializer}
    )
    def post(self, request: Request) -> Response:
        """Make a link that lets one person sign up, within a week. For admins."""
        role = self.validated(serializers.InvitationSerializer)["role"]
        url = request.build_absolute_uri(accounts.invite(self.user, role))
        return Response({"role": role, "url": url}, 201)


class InvitationDetail(Endpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Withdraw an invitation. For admins."""
        accounts.withdraw_invitation(self.user, pk)
        return Response(status=204)
