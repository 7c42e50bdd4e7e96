"""Keys of cached fragments. Each holds every value that is shown, so none can be stale."""

from django import template
from django.template import Context
from django.utils.translation import get_language

from issues import access
from issues.models import Post, Thread
from issues.templatetags.posts import ago

register = template.Library()


@register.simple_tag(takes_context=True)
def row_key(context: Context, thread: Thread) -> str:
    own = [value for name, value in vars(thread).items() if not name.startswith("_")]
    people = [person.name for person in (thread.author, thread.assignee) if person]
    labels = [context["defined_labels"].get((thread.space_id, name)) for name in thread.label_names]
    looks = [(label.colour, label.description) for label in labels if label]
    passed = [context.get(name) for name in ("cause_line", "pieces", "missing")]
    wording = [get_language(), ago(thread.updated_at)]
    return repr([own, people, looks, _space_tag(context, thread), passed, wording])


@register.simple_tag
def post_header_key(post: Post, viewer: access.Viewer) -> str:
    thread = post.thread
    author = post.author
    own = [post.pk, post.created_at, post.edited_at, post.hidden, post.internal]
    around = [thread.pk, thread.is_demo, post.author_id == thread.author_id]
    person = [author.name, author.imported_name, author.role]
    rights = [viewer.is_authenticated, access.can_read(viewer, post), access.can_edit(viewer, post)]
    wording = [get_language(), ago(post.created_at)]
    return repr([own, around, person, rights, wording])


def _space_tag(context: Context, thread: Thread) -> tuple[object, ...] | None:
    spaces = context["spaces"]
    if len(spaces) < 2:
        return None
    own = [(one.slug, one.name, one.private) for one in spaces if one.pk == thread.space_id]
    return (*own, getattr(context.get("space"), "pk", None))
