"""Why a request is refused. Pages, the API and commands each show these in their own way."""

from django_stubs_ext import StrOrPromise


class RefusalError(Exception):
    code = "invalid"
    status = 400

    def __init__(self, detail: StrOrPromise, field: str = "") -> None:
        super().__init__(detail)
        self.detail = str(detail)
        self.field = field
        self.headers: dict[str, str] = {}


class ForbiddenError(RefusalError):
    code = "permission_denied"
    status = 403


class ConflictError(RefusalError):
    code = "conflict"
    status = 409


class TooLargeError(RefusalError):
    code = "too_large"
    status = 413


class RateLimitError(RefusalError):
    code = "throttled"
    status = 429

    def __init__(self, detail: StrOrPromise, seconds: int) -> None:
        super().__init__(detail)
        self.headers = {"Retry-After": str(seconds)}
