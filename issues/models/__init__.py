from issues.models.attachments import Attachment
from issues.models.changes import Change
from issues.models.events import Event
from issues.models.notices import Notice, Subscription
from issues.models.people import Invitation, Role, Token, User
from issues.models.threads import Label, Post, PostRevision, Priority, Status, Thread, Turn

__all__ = [
    "Attachment",
    "Change",
    "Event",
    "Invitation",
    "Label",
    "Notice",
    "Post",
    "PostRevision",
    "Priority",
    "Role",
    "Status",
    "Subscription",
    "Thread",
    "Token",
    "Turn",
    "User",
]
