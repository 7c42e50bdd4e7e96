"""`dejalog` and `python manage.py`."""

import os
import sys
from importlib.metadata import version

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

_USAGE = """\
Usage: dejalog COMMAND [options]

  serve            Run the site: web server, worker and sweeper
  create_token     Print a new API token for a user
  import_threads   Load threads from a JSON Lines file
  remove_demo      Delete the demo threads
  setup            Migrate the database and print the first admin's link
  changepassword   Set a user's password

`dejalog COMMAND --help` tells more. `dejalog help` adds Django's own commands."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(_USAGE)
        return
    if sys.argv[1:] == ["--version"]:
        print(version("dejalog"))
        return
    # Not setdefault: a shell set up for another Django project would point us at that one.
    os.environ["DJANGO_SETTINGS_MODULE"] = "kb.site.settings"
    try:
        settings.INSTALLED_APPS  # noqa: B018 - Django would hide a wrong setting behind "Unknown command".
    except ImproperlyConfigured as error:
        sys.exit(f"dejalog: {error}")
    execute_from_command_line()
