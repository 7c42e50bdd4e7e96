from issues.transfer.sources.gitee import issues
from kb.management.importer import RepositoryCommand


class Command(RepositoryCommand):
    help = (
        "Load a Gitee repository's issues, or what changed since the last run. "
        "A token goes in GITEE_TOKEN."
    )
    service = issues
    service_name = "gitee"
    token_variable = "GITEE_TOKEN"  # noqa: S105
