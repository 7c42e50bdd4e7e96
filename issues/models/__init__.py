from issues.models.changes import Change
from issues.models.notices import Notice
from issues.models.people import Role, SetupLink, Token, User
from issues.models.threads import Event, Label, Post, Status, Thread

__all__ = ["Change", "Event", "Label", "Notice", "Post", "Role", "SetupLink", "Status", "Thread", "Token", "User"]
