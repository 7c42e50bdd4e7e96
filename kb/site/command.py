"""`dejalog` and `python manage.py`. Imports are late, so that `match` starts at once."""

import os
import sys

_USAGE = """\
Usage: dejalog COMMAND [options]

  serve              Run the site: web server, worker and sweeper
  setup              Migrate the database and print the first admin's link
  create_token       Print a new API token for a user
  changepassword     Set a user's password
  match              Ask a server about logs or test reports
  import_threads     Load threads from JSON Lines, CSV or a folder of logs
  import_github      Load a repository's issues; also import_gitee and import_discourse
  export_threads     Write all threads as JSON Lines
  backup             Write the whole site to one file
  restore            Fill an empty site from a backup
  load_known_issues  Add the starter set of known NPU and GPU issues
  remove_demo        Delete the demo threads
  reanalyze          Bring stored threads up to date with the analyser and its packs
  refit              Fit the verdict to the site's own feedback and duplicates
  check_packs        Run the toolchain packs' examples
  evaluate           Measure matching on the site's confirmed links, or on a labelled file

`dejalog COMMAND --help` tells more. `dejalog help` adds Django's own commands."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(_USAGE)
    elif sys.argv[1:] == ["--version"]:
        from importlib.metadata import version

        print(version("dejalog"))
    elif sys.argv[1] == "match":
        from kb.client import command

        sys.exit(command.main(sys.argv[2:]))
    else:
        _run_with_django()


def _run_with_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    # Not setdefault: a shell set up for another Django project would point us at that one.
    os.environ["DJANGO_SETTINGS_MODULE"] = "kb.site.settings"
    try:
        django.setup()  # Left to Django, a wrong setting would hide behind "Unknown command".
    except ImproperlyConfigured as error:
        sys.exit(f"dejalog: {error}")
    execute_from_command_line()
