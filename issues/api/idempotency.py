"""A creating request that is sent twice with one Idempotency-Key takes effect once."""

import hashlib
import json
import re
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from issues.api.base import Endpoint
from issues.errors import ConflictError, RefusalError
from issues.models import Replay

_HEADER = "Idempotency-Key"
_KEY = re.compile("[ -~]{1,255}")
_LIFE = timedelta(days=1)
_PARAMETER = OpenApiParameter(
    _HEADER,
    location=OpenApiParameter.HEADER,
    description="For a day, the same request with this key gets the first reply.",
)


def idempotent(create: Callable[..., Response]) -> Callable[..., Response]:
    @extend_schema(parameters=[_PARAMETER])
    @wraps(create)
    def once(view: Endpoint, request: Request, **kwargs: Any) -> Response:
        if not (key := request.headers.get(_HEADER)):
            return create(view, request, **kwargs)
        if not _KEY.fullmatch(key):
            raise RefusalError(_("An Idempotency-Key has up to 255 printable ASCII characters."))
        digest = _digest(request)
        # The key commits with what it made. A second request waits here for the first, and a refusal frees the key.
        with transaction.atomic():
            replay, is_first = Replay.objects.get_or_create(
                user=view.user, key=key, defaults={"request_digest": digest}
            )
            if is_first:
                response = create(view, request, **kwargs)
                replay.body = JSONRenderer().render(response.data).decode()
                replay.save(update_fields=["body"])
                return response
        if replay.request_digest != digest:
            raise ConflictError(_("This Idempotency-Key was used for a different request."))
        return Response(json.loads(replay.body), 201, headers={"Idempotent-Replayed": "true"})

    return once


def forget_old_keys() -> None:
    Replay.objects.filter(created_at__lt=timezone.now() - _LIFE).delete()


def _digest(request: Request) -> str:
    digest = hashlib.sha256(request.get_full_path().encode())
    if not request.content_type.startswith("multipart/"):
        digest.update(request.body)
        return digest.hexdigest()
    # The body itself differs each time, by its boundary.
    for file in request.FILES.values():
        digest.update(file.name.encode(errors="replace"))
        for chunk in file.chunks():
            digest.update(chunk)
    return digest.hexdigest()
