"""The rules of `issues.access`, for showing only the controls that would work."""

from django import template

from issues import access

register = template.Library()
for rule in (
    access.maintains,
    access.maintains_any,
    access.is_admin,
    access.can_edit,
    access.can_read,
):
    register.filter(rule)
