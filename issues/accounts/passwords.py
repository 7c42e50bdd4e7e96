from django.contrib.auth import password_validation
from django.utils.translation import gettext as _


class MinimumLengthValidator(password_validation.MinimumLengthValidator):
    """Django's own message has no Chinese translation."""

    def get_error_message(self) -> str:
        return _("Use at least %(count)d characters.") % {"count": self.min_length}
