from django.contrib.auth.management.commands import changepassword

from kb.management.base import SiteCommand


class Command(SiteCommand, changepassword.Command):
    help = "Set a user's password."
