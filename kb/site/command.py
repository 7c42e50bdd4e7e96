"""`dejalog` and `python manage.py`."""

import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

_USAGE = """\
Usage: dejalog COMMAND [options]

  serve            Run the site: web server, worker and sweeper
  create_token     Print a new API token for a user
  import_threads   Load threads from a JSON Lines file
  reanalyze        Bring stored threads up to date with the analyser and its packs
  check_packs      Run the toolchain packs' examples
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
        django.setup()  # Left to Django, a wrong setting would hide behind "Unknown command".
    except ImproperlyConfigured as error:
        sys.exit(f"dejalog: {error}")
    execute_from_command_line()
