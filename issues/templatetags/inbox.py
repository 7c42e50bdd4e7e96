from django import template

from issues import access
from issues.models import User

register = template.Library()


@register.simple_tag
def unread_count(user: User) -> int:
    return access.visible_notices(user).filter(is_read=False).count()
