from typing import Any

from django.conf import settings
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from issues import access
from issues.actions import attachments, pictures, posts
from issues.api import inputs, serializers
from issues.api.base import Endpoint
from issues.api.idempotency import idempotent_after
from issues.attachments.serving import download
from issues.models import Attachment


class Upload(Endpoint):
    serializer_class = serializers.AttachmentSerializer
    parser_classes = [MultiPartParser]

    def text_limit(self) -> int:
        return int(settings.MAX_ATTACHMENT_BYTES)

    def store_file(self) -> dict[str, Any]:
        """Store the file. If a request arrives twice at once, the spare is cleared as unposted."""
        file = self.validated(inputs.UploadSerializer)["file"]
        return {"attachment": attachments.upload(self.user, file, file.name)}

    @extend_schema(request=inputs.UploadSerializer, responses={201: serializer_class})
    @idempotent_after(store_file)
    def post(self, request: Request, attachment: Attachment) -> Response:
        """Upload a file. Give its id in `attachments` when you post or edit, within a day."""
        return self.respond(attachment, 201)


class AttachmentDetail(Endpoint):
    serializer_class = serializers.AttachmentSerializer

    def get(self, request: Request, pk: int) -> Response:
        """Describe a file."""
        return self.respond(access.visible_attachment(request.user, pk))

    @extend_schema(request=inputs.PictureEditSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Correct the text that was read from a picture."""
        picture = access.visible_attachment(request.user, pk)
        text = self.validated(inputs.PictureEditSerializer)["recognized_text"]
        return self.respond(pictures.correct_text(self.user, picture, text))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a file for good."""
        posts.remove_attachment(self.user, access.visible_attachment(request.user, pk))
        return Response(status=204)


class AttachmentContent(Endpoint):
    @extend_schema(responses={(200, "*/*"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """Download a file."""
        return download(access.visible_attachment(request.user, pk))
