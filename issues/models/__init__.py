from issues.models.attachments import Attachment
from issues.models.events import Event
from issues.models.idempotency import IdempotencyRecord
from issues.models.jobs import AnalysisJob
from issues.models.notifications import Notification, OutgoingMail, Subscription
from issues.models.people import Invitation, Role, Token, User
from issues.models.spaces import Colour, Label, Membership, Space, SpaceRole, SpaceWatch
from issues.models.threads import (
    FixBasis,
    Post,
    PostRevision,
    Priority,
    Status,
    Thread,
    Turn,
)
from issues.models.webhooks import Delivery, Topic, Webhook

__all__ = [
    "AnalysisJob",
    "Attachment",
    "Colour",
    "Delivery",
    "Event",
    "FixBasis",
    "IdempotencyRecord",
    "Invitation",
    "Label",
    "Membership",
    "Notification",
    "OutgoingMail",
    "Post",
    "PostRevision",
    "Priority",
    "Role",
    "Space",
    "SpaceRole",
    "SpaceWatch",
    "Status",
    "Subscription",
    "Thread",
    "Token",
    "Topic",
    "Turn",
    "User",
    "Webhook",
]
